//! `slopdeck risk`: the grade that a card would give a command.

use slopdeck_core::{risk, wire::Tier};

#[derive(clap::Args)]
pub struct Args {
    /// Print {"tier", "reason"}
    #[arg(long)]
    json: bool,
    /// Read the command as PowerShell
    #[arg(long)]
    powershell: bool,
    /// The command. Quote it as one word, so that your own shell leaves its pipes and quotes alone
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let command = args.command.iter().map(|word| requote(word, args)).collect::<Vec<_>>().join(" ");
    let risk = if args.powershell { risk::grade_powershell(&command) } else { risk::grade(&command) };
    if args.json {
        println!("{}", serde_json::to_string(&risk)?);
        return Ok(());
    }
    let tier = match risk.tier {
        Tier::Routine => "routine",
        Tier::Notable => "notable",
        Tier::High => "high",
    };
    println!("{tier}: {}", risk.reason);
    Ok(())
}

/// Among several words, one with a space in it was quoted when typed, and the user's shell has taken the quotes off.
fn requote(word: &str, args: &Args) -> String {
    if args.command.len() == 1 || !word.contains(char::is_whitespace) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', if args.powershell { "''" } else { r"'\''" }))
}
