//! The built gateway that comes with the npm package or a checkout, and the programs that run and deploy it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{files, versions};

/// Names the package's folder. The npm package's launcher and `npm start` set it.
pub const FOLDER_VARIABLE: &str = "SLOPDECK_PACKAGE_DIR";
/// Names a Node that is new enough for wrangler.
pub const NODE_VARIABLE: &str = "SLOPDECK_NODE";

const OLDEST_NODE: &str = "22.19.0";
const CONFIG: &str = "wrangler.toml";
/// The build script leaves this file beside a Worker that is only for this machine.
const QUICK_BUILD: &str = "dist/worker/.quick";
const PARTS: [&str; 3] = ["dist/worker", "dist/deck", "migrations"];

/// Where the gateway's files and a Node are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Package {
    folder: PathBuf,
    /// Only wrangler needs it, so only [`Self::with_node`] checks it.
    node: PathBuf,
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
        let node = path_in(NODE_VARIABLE).or(remembered.map(|package| package.node.clone()));
        Ok(Self { folder, node: node.unwrap_or_else(|| "node".into()) })
    }

    /// The same, with a Node that can run wrangler.
    pub fn with_node(self) -> Result<Self> {
        let nodes = match path_in(NODE_VARIABLE) {
            Some(named) => vec![named],
            // `npm install` links a newer Node into a checkout if the machine's is too old.
            None => vec!["node".into(), self.folder.join("node_modules/.bin/node"), self.node],
        };
        let node = nodes.iter().find_map(|node| new_enough(node)).with_context(|| {
            format!("wrangler needs Node {OLDEST_NODE} or later: put one on the PATH, or name it in {NODE_VARIABLE}")
        })?;
        Ok(Self { node, ..self })
    }

    /// Wrangler's entry point.
    pub fn wrangler(&self) -> Result<PathBuf> {
        self.installed(&["wrangler"], "bin/wrangler.js")
    }

    /// The workerd program that comes with wrangler.
    pub fn workerd(&self) -> Result<PathBuf> {
        let system = if cfg!(target_os = "macos") { "darwin" } else { env::consts::OS };
        let built_for = |processor| {
            let chain = ["wrangler", "workerd", &format!("@cloudflare/workerd-{system}-{processor}")];
            self.installed(&chain, &format!("bin/workerd{}", env::consts::EXE_SUFFIX))
        };
        // npm installs the one for Node's processor, which is not ours under Rosetta or on Windows on Arm.
        let [ours, other] = if cfg!(target_arch = "aarch64") { ["arm64", "64"] } else { ["64", "arm64"] };
        built_for(ours).or_else(|error| built_for(other).map_err(|_| error))
    }

    /// A file of the last npm package in `chain`. Each is looked up from the one before, as Node would.
    fn installed(&self, chain: &[&str], file: &str) -> Result<PathBuf> {
        let package = chain.iter().try_fold(self.folder.clone(), |from, name| {
            let found = from.ancestors().map(|folder| folder.join("node_modules").join(name)).find(|at| at.exists());
            let advice = || format!("{name} is not installed: run `npm install` in {}", self.folder.display());
            found.map(|folder| files::follow(&folder)).with_context(advice)
        })?;
        Ok(package.join(file))
    }

    /// Copies the built gateway into `folder`.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        PARTS.iter().try_for_each(|part| {
            let from = self.folder.join(part);
            let to = folder.join(part);
            copy_tree(&from, &to).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
        })
    }

    /// What wrangler.toml says.
    pub fn config(&self) -> Result<Map<String, Value>> {
        let path = self.folder.join(CONFIG);
        toml::from_str(&files::read(&path)?.unwrap_or_default())
            .with_context(|| format!("{} is malformed", path.display()))
    }

    /// Copies the gateway into `stage` for wrangler, with a config that builds nothing.
    ///
    /// Wrangler writes beside its config, which a global install may not allow.
    pub fn stage(&self, stage: &Path) -> Result<()> {
        self.tune()?;
        self.copy_to(stage)?;
        let mut config = self.config()?;
        config.remove("build");
        files::replace(&stage.join("wrangler.json"), format!("{:#}\n", Value::Object(config)))
    }

    /// `npm start` builds a Worker that is quick to compile, but too large and slow to upload. This builds the real one.
    fn tune(&self) -> Result<()> {
        if !self.folder.join(QUICK_BUILD).exists() {
            return Ok(());
        }
        let build = Command::new(&self.node).arg(self.folder.join("scripts/build.mjs")).arg("gateway").status();
        ensure!(build?.success(), "the gateway could not be built for Cloudflare");
        Ok(())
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
    if versions::is_before(version, OLDEST_NODE) { None } else { Some(path.into()) }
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
