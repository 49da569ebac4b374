CREATE TABLE IF NOT EXISTS keys (
  hash TEXT PRIMARY KEY, -- SHA-256 of the key, in hex
  workspace TEXT NOT NULL,
  scope TEXT NOT NULL CHECK (scope IN ('hook', 'deck')),
  UNIQUE (workspace, scope)
) WITHOUT ROWID;
