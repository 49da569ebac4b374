//! The built gateway that comes with the npm package or a checkout, and the wrangler that runs it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{files, versions};

/// Names the package's folder. The npm package's launcher and `npm start` set it.
pub const FOLDER_VARIABLE: &str = "SLOPDECK_PACKAGE_DIR";
/// Names a Node that is new enough for wrangler.
pub const NODE_VARIABLE: &str = "SLOPDECK_NODE";

const OLDEST_NODE: &str = "22.19.0";
const CONFIG: &str = "wrangler.toml";
const PARTS: [&str; 3] = ["dist/worker", "dist/deck", "migrations"];

/// Where the gateway's files and a Node are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Package {
    folder: PathBuf,
    pub node: PathBuf,
}

impl Package {
    /// The one that the environment names, else the one this program lies in, else the one `remembered`.
    pub fn find(remembered: Option<&Self>) -> Result<Self> {
        let is_built = |folder: &Path| PARTS.iter().chain([&CONFIG]).all(|part| folder.join(part).exists());
        let folder = if let Some(named) = path_in(FOLDER_VARIABLE) {
            let advice = format!("{} holds no built gateway: run `npm run build` there", named.display());
            Some(std::path::absolute(named)?).filter(|folder| is_built(folder)).context(advice)?
        } else {
            let program = env::current_exe()?;
            let mut places = program.ancestors().chain(remembered.map(|package| package.folder.as_path()));
            places.find(|folder| is_built(folder)).map(Path::to_owned).context(
                "this copy of slopdeck came without the gateway: use the one in the npm package, or `npm start` in a checkout",
            )?
        };
        // `npm install` links a newer Node into a checkout if the machine's is too old.
        let usual = ["node".into(), folder.join("node_modules/.bin/node")];
        let nodes = match path_in(NODE_VARIABLE) {
            Some(named) => vec![named],
            None => usual.into_iter().chain(remembered.map(|package| package.node.clone())).collect(),
        };
        let node = nodes.iter().find_map(|node| new_enough(node)).with_context(|| {
            format!("wrangler needs Node {OLDEST_NODE} or later: put one on the PATH, or name it in {NODE_VARIABLE}")
        })?;
        Ok(Self { folder, node })
    }

    /// Wrangler's entry point, looked up as Node would from the package.
    pub fn wrangler(&self) -> Result<PathBuf> {
        let mut places = self.folder.ancestors().map(|folder| folder.join("node_modules/wrangler/bin/wrangler.js"));
        let advice = || format!("wrangler is not installed: run `npm install` in {}", self.folder.display());
        places.find(|script| script.exists()).with_context(advice)
    }

    /// Copies the gateway into `stage`, with a config that builds nothing and that `adjust` has seen.
    ///
    /// Wrangler writes beside its config, which a global install may not allow, reads any `.dev.vars` it finds there,
    /// and restarts the Worker whenever a build touches its files.
    pub fn stage(&self, stage: &Path, adjust: impl FnOnce(&mut Map<String, Value>)) -> Result<()> {
        for part in PARTS {
            let (from, to) = (self.folder.join(part), stage.join(part));
            copy_tree(&from, &to).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))?;
        }
        let path = self.folder.join(CONFIG);
        let mut config: Map<String, Value> = toml::from_str(&files::read(&path)?.unwrap_or_default())
            .with_context(|| format!("{} is malformed", path.display()))?;
        config.remove("build");
        adjust(&mut config);
        files::replace(&stage.join("wrangler.json"), format!("{:#}\n", Value::Object(config)))
    }

    /// Node, set up to run wrangler in `stage` without telemetry or chatter.
    pub fn node_in(&self, stage: &Path) -> Command {
        let mut node = Command::new(&self.node);
        node.current_dir(stage).env_remove("CLOUDFLARE_ENV").envs([
            ("WRANGLER_SEND_METRICS", "false"),
            ("WRANGLER_HIDE_BANNER", "true"),
            ("WRANGLER_NO_SKILLS_UPDATE_PROMPTS", "true"),
        ]);
        node
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The full path of `node`, which still works from a program with another PATH, if it can run wrangler.
fn new_enough(node: &Path) -> Option<PathBuf> {
    let output = Command::new(node).args(["-p", "process.version + ' ' + process.execPath"]).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let (version, path) = text.trim_end().split_once(' ')?;
    (versions::numbers(version) >= versions::numbers(OLDEST_NODE)).then(|| path.into())
}

fn copy_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    if !from.is_dir() {
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy_tree(&from.join(&name), &to.join(&name))
    })
}
