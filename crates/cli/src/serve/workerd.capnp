# The gateway of wrangler.toml, for workerd alone. Whoever runs it fills in the three words that begin with `$`.
#
# The unique keys, the database's name and the two state folders are the ones that `wrangler dev` uses. They decide
# the names of the files, so changing one would lose every stored key and the pause switch.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  # Left to itself, V8 seldom collects old garbage, which costs 60 MB. Its optimising compiler for wasm keeps another 40 MB.
  v8Flags = ["--max-semi-space-size=2", "--gc-global", "--liftoff-only"],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "deck")],
  services = [
    (name = "deck", assets = (path = "dist/deck", config = $ASSETS, userWorker = "gateway")),
    (name = "gateway", worker = (
      compatibilityDate = $COMPATIBILITY_DATE,
      modules = [
        (name = "index.js", esModule = embed "dist/worker/index.js"),
        (name = "index_bg.wasm", wasm = embed "dist/worker/index_bg.wasm"),
      ],
      durableObjectNamespaces = [
        (className = "WorkspaceObject", uniqueKey = "slopdeck-WorkspaceObject", enableSql = true),
        (className = "MintObject", uniqueKey = "slopdeck-MintObject", enableSql = true),
      ],
      durableObjectStorage = (localDisk = "do"),
      bindings = [
        (name = "WORKSPACES", durableObjectNamespace = "WorkspaceObject"),
        (name = "MINT", durableObjectNamespace = "MintObject"),
        (name = "DB", wrapped = (
          moduleName = "cloudflare-internal:d1-api",
          innerBindings = [(name = "fetcher", service = (name = "database", props = (json = "{\"database\":\"DB\"}")))],
        )),
        $VARIABLES
      ],
    )),
    (name = "database", worker = (
      compatibilityDate = $COMPATIBILITY_DATE,
      modules = [(name = "d1.js", bundled = "/workerd/d1.js")],
      durableObjectNamespaces = [(className = "D1Database", uniqueKey = "miniflare-D1DatabaseObject", enableSql = true)],
      durableObjectStorage = (localDisk = "d1"),
      bindings = [(name = "DATABASE", durableObjectNamespace = "D1Database")],
    )),
    (name = "do", disk = (path = "../v3/do", writable = true)),
    (name = "d1", disk = (path = "../v3/d1", writable = true)),
  ],
);
