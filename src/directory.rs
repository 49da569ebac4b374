//! D1: which key hash opens which workspace.

use serde::de::{DeserializeOwned, IgnoredAny};
use slopdeck_core::{
    keys::{KeyHash, Lock},
    wire::WorkspaceId,
};
use wasm_bindgen::JsValue;
use worker::{D1Database, D1PreparedStatement, Env};

use crate::http::Refusal;

/// `wrangler deploy` applies no migration, so the Worker does, and records it as wrangler would.
const MIGRATIONS: [(&str, &str); 1] = [("0001_keys.sql", include_str!("../migrations/0001_keys.sql"))];
const MIGRATIONS_TABLE: &str = "CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)";
const OPEN_WORKSPACES: &str = "SELECT count(*) FROM keys WHERE workspace GLOB 'open-*' AND scope = 'hook'";

pub struct Directory(D1Database);

impl Directory {
    pub fn of(env: &Env) -> Result<Self, Refusal> {
        env.d1("DB").map(Self).map_err(failed)
    }

    /// The lock that a key opens.
    pub async fn lock_for(&self, key: &KeyHash) -> Result<Option<Lock>, Refusal> {
        let sql = "SELECT workspace, hook.hash AS hook, deck.hash AS deck FROM keys AS given
            JOIN keys AS hook USING (workspace) JOIN keys AS deck USING (workspace)
            WHERE given.hash = ? AND hook.scope = 'hook' AND deck.scope = 'deck'";
        Ok(self.read(sql, &[key.as_str()]).await?.pop())
    }

    /// Every minted workspace.
    pub async fn workspaces(&self) -> Result<Vec<WorkspaceId>, Refusal> {
        #[derive(serde::Deserialize)]
        struct Row {
            workspace: WorkspaceId,
        }
        let rows: Vec<Row> = self.read("SELECT DISTINCT workspace FROM keys ORDER BY workspace", &[]).await?;
        Ok(rows.into_iter().map(|row| row.workspace).collect())
    }

    /// Adds a workspace, unless there are `most_open` openly minted ones already. Returns whether it did.
    pub async fn add(&self, lock: &Lock, most_open: Option<u64>) -> Result<bool, Refusal> {
        let room = most_open.map(|most| format!("WHERE ({OPEN_WORKSPACES}) < {most}")).unwrap_or_default();
        let sql = format!(
            "INSERT INTO keys SELECT * FROM (VALUES (?2, ?1, 'hook'), (?3, ?1, 'deck')) {room} RETURNING scope"
        );
        Ok(!self.query::<IgnoredAny>(&sql, &parts(lock)).await.map_err(failed)?.is_empty())
    }

    /// Gives a workspace new keys, in one statement.
    pub async fn replace(&self, lock: &Lock) -> Result<(), Refusal> {
        self.write(
            "UPDATE keys SET hash = CASE scope WHEN 'hook' THEN ?2 ELSE ?3 END WHERE workspace = ?1",
            &parts(lock),
        )
        .await
    }

    pub async fn remove(&self, workspace: &WorkspaceId) -> Result<(), Refusal> {
        self.write("DELETE FROM keys WHERE workspace = ?", &[workspace.as_str()]).await
    }

    /// A database where nothing was ever minted has no tables. It holds no rows, and a stranger's key must not
    /// make it write. Any other error is a failure.
    async fn read<T: DeserializeOwned>(&self, sql: &str, values: &[&str]) -> Result<Vec<T>, Refusal> {
        let error = match self.query(sql, values).await {
            Ok(rows) => return Ok(rows),
            Err(error) => error,
        };
        match self.query::<IgnoredAny>("SELECT 1 FROM sqlite_master WHERE name = 'd1_migrations'", &[]).await {
            Ok(tables) if tables.is_empty() => Ok(Vec::new()),
            _ => Err(failed(error)),
        }
    }

    async fn write(&self, sql: &str, values: &[&str]) -> Result<(), Refusal> {
        self.query::<IgnoredAny>(sql, values).await.map(drop).map_err(failed)
    }

    async fn query<T: DeserializeOwned>(&self, sql: &str, values: &[&str]) -> worker::Result<Vec<T>> {
        self.statement(sql, values)?.all().await?.results()
    }

    fn statement(&self, sql: &str, values: &[&str]) -> worker::Result<D1PreparedStatement> {
        self.0.prepare(sql).bind(&values.iter().copied().map(JsValue::from).collect::<Vec<_>>())
    }

    /// Applies the migrations that are missing, each whole or not at all.
    pub async fn migrate(&self) -> Result<(), Refusal> {
        for (name, sql) in MIGRATIONS {
            let applied = self.read::<IgnoredAny>("SELECT 1 FROM d1_migrations WHERE name = ?", &[name]).await?;
            if applied.is_empty() {
                // `exec` fails on a statement of several lines.
                let statements = sql.split(';').filter(|sql| !sql.trim().is_empty());
                let mut batch: Vec<_> =
                    [MIGRATIONS_TABLE].into_iter().chain(statements).map(|sql| self.0.prepare(sql)).collect();
                batch.push(
                    self.statement("INSERT OR IGNORE INTO d1_migrations (name) VALUES (?)", &[name]).map_err(failed)?,
                );
                self.0.batch(batch).await.map_err(failed)?;
            }
        }
        Ok(())
    }
}

fn parts(lock: &Lock) -> [&str; 3] {
    [lock.workspace.as_str(), lock.hook.as_str(), lock.deck.as_str()]
}

#[expect(clippy::needless_pass_by_value, reason = "for `map_err`")]
fn failed(error: worker::Error) -> Refusal {
    Refusal::unavailable("the key database", &error)
}
