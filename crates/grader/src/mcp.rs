//! Grades a call of an MCP tool by the verb in its name, and by the SQL, commands, code and paths that it is given.

use super::arguments::{Arguments, Token, decode};
use super::parse::Dialect;
use super::paths::Access;
use super::rules::{self, verbs};
use super::walk::{Context, PROGRAM_COST, Walk};
use super::{Finding, HIDDEN, UNPARSED, high, is_hidden, listed, name_words, sql};

/// What reading one token of the arguments costs.
const TOKEN_COST: usize = 16;

const FORCES: Finding = high("forces a change");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Query,
    Command,
    Code,
    Path,
    Destination,
    Action,
    Address,
}

/// What the value of each key is. Any other value is taken for data, such as the text of an issue or a file.
const ROLES: &[(Role, &str)] = &[
    (
        Role::Query,
        "cql cypher ddl mutation queries query querystring querytext sql sqlquery sqlstatement sqlstatements",
    ),
    (Role::Query, "statement statements stmt"),
    (Role::Command, "args argv arguments bash clicommand cmd command commandline commands script shell shellcommand"),
    (Role::Code, "code expression function javascript python"),
    (Role::Path, "dir directory file filename filepath files folder path paths relativepath source src uri"),
    (Role::Destination, "dest destination newpath outputfile outputpath savepath targetfile targetpath"),
    (Role::Action, "action httpmethod method op operation subcommand tool toolname verb"),
    (Role::Address, "endpoint url"),
];
/// Words in a tool's name that say it speaks to a database, so that any of its arguments may be SQL.
const DATABASES: &str = "bigquery clickhouse database db duckdb mariadb mongo mongodb mssql mysql neon oracle pg \
    postgres postgresql redshift snowflake sql sqlite supabase";
/// Words that say its query is a search term.
const SEARCHES: &str = "ask docs documentation grep lookup search";
/// Words that say it runs the code that it is given, rather than storing or checking it.
const RUNS: &str = "call eval evaluate exec execute interpreter repl run";
/// Programs whose commands a tool of the same name takes without the program's own name.
const PROGRAMS: &[(&str, &str)] = &[
    ("aws", "aws"),
    ("az azure", "az"),
    ("docker", "docker"),
    ("gcloud gcp", "gcloud"),
    ("gh", "gh"),
    ("git", "git"),
    ("helm", "helm"),
    ("kubectl kubernetes", "kubectl"),
    ("redis valkey", "redis-cli"),
    ("terraform", "terraform"),
];

/// A tool's name, in words.
struct Tool {
    /// The server's words and the tool's.
    all: Vec<String>,
    own: Vec<String>,
}

impl Tool {
    fn mentions(&self, list: &str) -> bool {
        self.all.iter().any(|word| listed(list, word))
    }

    fn does(&self, list: &str) -> bool {
        self.own.iter().any(|word| listed(list, word))
    }
}

impl Walk<'_, '_> {
    pub fn mcp(&mut self, name: &str, arguments: &str) {
        if !self.fits(name) {
            return;
        }
        let whole = name.strip_prefix("mcp__").unwrap_or(name);
        let tool =
            Tool { all: name_words(whole), own: name_words(whole.split_once("__").map_or(whole, |(_, own)| own)) };
        let line = [name.to_owned()];
        self.check_gates(&line);
        if let Some(looking) = &mut self.looking {
            looking.line = Some(line.to_vec());
        }
        // The tool may run anywhere, so its paths are not known to be a project's.
        let context = Context { is_indirect: true, is_away: true, allowed: self.allowance(&line), covered: None };
        self.within(context, |walk| {
            walk.note_own(verbs::grade(&tool.own));
            walk.mcp_arguments(&tool, arguments);
        });
    }

    fn mcp_arguments(&mut self, tool: &Tool, json: &str) {
        let is_database = tool.mentions(DATABASES);
        let writes = !verbs::only_reads(&tool.own);
        let forces = writes && tool.does("push reset checkout clean branch ref");
        let mut arguments = Arguments::new(json);
        let mut commands = Vec::new();
        let mut named = 0;
        while let Some(token) = arguments.next()
            && self.spend(TOKEN_COST)
        {
            let key = arguments.key.as_str();
            match token {
                Token::Broken => return self.note(UNPARSED),
                Token::True if forces && listed("force hard", key) => self.note_own(FORCES),
                Token::Text("\"hard\"") if forces => self.note_own(FORCES),
                Token::Text(quoted) if self.spend(3 * TOKEN_COST) => {
                    let role = ROLES.iter().find(|(_, keys)| listed(keys, key)).map(|(role, _)| *role);
                    let role = if role.is_none() && is_database && sql::starts_statement(quoted) {
                        Some(Role::Query)
                    } else {
                        role
                    };
                    let role = role.filter(|role| match role {
                        Role::Query => key.contains("sql") || !tool.does(SEARCHES),
                        Role::Code => tool.does(RUNS),
                        _ => true,
                    });
                    let Some(role) = role else { continue };
                    match self.decoded(quoted) {
                        // The program comes before its arguments, whatever the order of the keys.
                        Some(text) if role == Role::Command && listed("cmd command", key) => {
                            commands.insert(named, text);
                            named += 1;
                        }
                        Some(text) if role == Role::Command => commands.push(text),
                        Some(text) => self.mcp_value(role, &text, writes),
                        None => {}
                    }
                }
                _ => {}
            }
        }
        self.mcp_commands(tool, &commands);
    }

    fn decoded(&mut self, quoted: &str) -> Option<String> {
        if !self.fits(quoted) || !self.spend(quoted.len() + 4 * TOKEN_COST) {
            return None;
        }
        let text = decode(quoted).filter(|text| !is_hidden(text));
        if text.is_none() {
            self.note(Some(HIDDEN));
        }
        text
    }

    fn mcp_value(&mut self, role: Role, text: &str, writes: bool) {
        match role {
            Role::Query if text.trim_start().starts_with("mutation") => self.note_own(verbs::grade_mutation(text)),
            Role::Query => self.query(text),
            Role::Code | Role::Command => self.code("", text, ""),
            Role::Path => self.touch(text, if writes { Access::Write } else { Access::Read }),
            Role::Destination => self.touch(text, Access::Write),
            Role::Action if self.spend(PROGRAM_COST + 32 * text.len().min(128)) => {
                self.note_own(verbs::grade(&name_words(text)));
            }
            Role::Action => {}
            Role::Address if text.starts_with("file:") => self.touch(text, Access::Read),
            Role::Address => self.note(rules::grade_address(text)),
        }
    }

    /// The values may be whole commands, or the words of one, with or without the program's name.
    fn mcp_commands(&mut self, tool: &Tool, values: &[String]) {
        let Some(first) = values.first() else { return };
        for text in values.iter().filter(|text| values.len() == 1 || text.contains(' ')) {
            if sql::starts_statement(text) {
                self.query(text);
            } else if !self.maybe_shell(text) {
                self.code("", text, "");
                if tool.mentions("bash commander shell ssh terminal") {
                    self.run(Dialect::Posix, text, "");
                }
            }
        }
        if values.len() > 1 && !first.contains(' ') {
            self.program(values, "");
        }
        if let Some((_, program)) = PROGRAMS.iter().find(|(names, _)| tool.mentions(names)) {
            self.maybe_shell(&format!("{program} {}", values.join(" ")));
        }
    }
}
