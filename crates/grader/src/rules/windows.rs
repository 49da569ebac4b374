//! PowerShell's cmdlets and Windows' own programs. The parser spells a cmdlet's `-Recurse` as `--recurse`.

use super::{ACCESS, DELETES_FILE, DELETES_TREE, DESTROYS, ERASES_DISK, ESCALATES, INSTALLS, PUBLISHES};
use super::{SENDS, SHUTS_DOWN, STOPS, Tool};
use crate::{Finding, high, notable};

const REGISTRY: Finding = high("changes the registry");
const PROTECTION: Finding = high("changes the machine's protection");
const SCHEDULES: Finding = high("schedules a program to run");

pub const TOOLS: &[Tool] = &[
    (
        "remove-item del erase rd",
        &[
            ("--recurse|--rf|--fr|~/s|~/s/q|~/q/s", DELETES_TREE),
            ("~hklm:*|~hkcu:*", REGISTRY),
            // With no operand, the files come down the pipeline.
            ("!~*", super::DELETES_MANY),
            ("~***", super::DELETES_MANY),
            ("", DELETES_FILE),
        ],
    ),
    ("rmdir", &[("~/s", DELETES_TREE)]),
    ("clear-content clear-recyclebin clear-eventlog sdelete .delete", &[("", DESTROYS)]),
    ("vssadmin wbadmin wevtutil cipher", &[("~delete|~cl|~/w*", DESTROYS)]),
    ("robocopy", &[("~/mir|~/purge", super::DELETES_MANY)]),
    ("clear-disk diskpart format-volume initialize-disk remove-partition", &[("", ERASES_DISK)]),
    ("format", &[("*:", ERASES_DISK)]),
    ("stop-computer restart-computer", &[("", SHUTS_DOWN)]),
    ("stop-process taskkill", &[("~slopdeck*", high("switches the deck off")), ("", STOPS)]),
    ("stop-service restart-service set-service new-service", &[("", notable("changes a service"))]),
    ("start-process", &[("~runas", ESCALATES), ("", notable("starts another program"))]),
    ("set-executionpolicy set-mppreference add-mppreference set-netfirewallprofile bcdedit", &[("", PROTECTION)]),
    ("netsh", &[("~set|~add|~delete|~reset", PROTECTION)]),
    ("reg", &[("add|delete|import|restore", REGISTRY)]),
    ("set-itemproperty new-itemproperty remove-itemproperty", &[("~hk*|~registry::*", REGISTRY)]),
    ("setx .setenvironmentvariable", &[("", notable("changes the saved environment"))]),
    ("set-acl takeown new-localuser remove-localuser add-localgroupmember", &[("", ACCESS)]),
    ("icacls", &[("~/grant*|~/deny|~/reset|~/setowner|~/remove*", ACCESS)]),
    ("net", &[("user|localgroup ~/add|~/delete", ACCESS)]),
    ("register-scheduledtask", &[("", SCHEDULES)]),
    ("schtasks", &[("~/create|~/change", SCHEDULES)]),
    ("install-module install-package uninstall-module uninstall-package update-module msiexec", &[("", INSTALLS)]),
    ("publish-module publish-script", &[("", PUBLISHES)]),
    ("invoke-webrequest", &[("--body|--infile|--form", SENDS)]),
    ("invoke-command enter-pssession", &[("--computername", notable("connects to another machine"))]),
];
