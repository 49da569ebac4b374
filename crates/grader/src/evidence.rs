//! Lowers the grade of a deploy or a migration, where the command itself names a local cluster or a test environment.

use super::args::values;
use super::overrules::fits;
use super::variables::Variables;
use super::{Finding, listed, notable, paths};
use crate::Tier;

/// The contexts that the tools for a cluster on one's own machine make.
const LOCAL_CLUSTERS: &str = "colima docker-desktop docker-for-desktop k3d-* kind-* minikube orbstack rancher-desktop";
/// Programs, and the variable by which they pick their database.
const ENVIRONMENTS: [(&str, &str); 2] = [("rails rake", "RAILS_ENV"), ("mix", "MIX_ENV")];

pub fn weigh(name: &str, words: &[String], variables: &Variables, finding: Option<Finding>) -> Option<Finding> {
    let finding = finding?;
    if finding.tier < Tier::High || finding.is_firm || finding == paths::KEYS {
        return Some(finding);
    }
    let contexts: Vec<_> = values(words, "--context --kube-context").collect();
    let is_local = |context: &&str| LOCAL_CLUSTERS.split(' ').any(|local| fits(local, context));
    let leads_elsewhere = values(words, "-s --server --cluster --kube-apiserver").next().is_some();
    if listed("helm kubectl", name) && !contexts.is_empty() && contexts.iter().all(is_local) && !leads_elsewhere {
        return Some(notable("changes a local cluster"));
    }
    let is_test = |variable: &str| {
        let as_argument = words.iter().any(|word| word.strip_prefix(variable) == Some("=test"));
        let others = words.iter().filter(|word| word.contains('=')).count() + variables.count();
        (as_argument || variables.get(variable).as_deref() == Some("test")) && others == 1
    };
    // `db:drop:all` reaches every environment.
    let is_of_one_database = |word: &String| word.contains('=') || is_database_task(word);
    if ENVIRONMENTS.iter().any(|(names, variable)| listed(names, name) && is_test(variable))
        && words.iter().all(is_of_one_database)
    {
        return Some(notable("changes the test database"));
    }
    Some(finding)
}

fn is_database_task(word: &str) -> bool {
    (word.starts_with("db:") || word.starts_with("ecto.")) && !word.ends_with(":all")
}
