//! Files, disks, processes, accounts and the network.

use super::{ACCESS, DELETES_FILE, DELETES_MANY, DELETES_TREE, DESTROYS, ERASES_DISK, ESCALATES};
use super::{SENDS, SHUTS_DOWN, STOPS, Tool};
use crate::paths::KEYS;
use crate::{Finding, high, notable};

const SERVICES: Finding = notable("changes a service");
const PROTECTION: Finding = high("changes the machine's protection");
const SWITCHES_OFF: Finding = high("switches the deck off");

pub const TOOLS: &[Tool] = &[
    ("rm grm", &[("-r|-R|--recursive", DELETES_TREE), ("~***", DELETES_MANY), ("", DELETES_FILE)]),
    ("rimraf del-cli", &[("", DELETES_TREE)]),
    ("unlink trash trash-put", &[("", DELETES_FILE)]),
    ("shred srm wipe truncate", &[("", DESTROYS)]),
    ("tar zip", &[("--remove-files|--move", DELETES_MANY)]),
    ("journalctl", &[("--vacuum*", DESTROYS)]),
    ("mv", &[("~/dev/null", DESTROYS)]),
    ("cp", &[("/dev/null|/dev/zero", DESTROYS)]),
    ("dd", &[("~of=* !~of=/dev/null", high("overwrites a file or disk"))]),
    ("mkfs mke2fs mkswap newfs wipefs blkdiscard cryptsetup lvremove pvremove vgremove", &[("", ERASES_DISK)]),
    ("fdisk cfdisk gdisk parted sfdisk sgdisk", &[("!-l|--list|~print", ERASES_DISK)]),
    ("diskutil", &[("~erase*|~partition*|~zero*|~secureerase|~delete*|~reformat", ERASES_DISK)]),
    ("zfs zpool btrfs tmutil", &[("~destroy|~rollback|~delete*", DESTROYS)]),
    ("mount umount", &[("*", notable("mounts or unmounts a disk"))]),
    (
        "chmod",
        &[
            ("*+s|*+xs|4755|4777|2755|6755", ESCALATES),
            ("777|0777|666|0666|a+rwx|a+w|o+w|ugo+rwx|000", ACCESS),
            ("-R|--recursive", notable("changes permissions recursively")),
        ],
    ),
    ("chown chgrp setfacl chattr", &[("-R|--recursive|~root*", ACCESS), ("", notable("changes a file's owner"))]),
    ("sudo sudoedit doas su runuser pkexec run0 gsudo runas chroot nsenter setcap", &[("", ESCALATES)]),
    (
        "adduser chpasswd chsh deluser dscl gpasswd groupadd groupdel passwd useradd userdel usermod visudo",
        &[("", ACCESS)],
    ),
    ("iptables ip6tables nft ufw pfctl firewall-cmd", &[("!-L|-S|~status|~list|--list-all|--state", PROTECTION)]),
    ("setenforce csrutil spctl insmod modprobe rmmod", &[("!~status|--status", PROTECTION)]),
    ("sysctl", &[("-w|--write", PROTECTION)]),
    ("shutdown reboot halt poweroff", &[("", SHUTS_DOWN)]),
    ("init telinit", &[("0|6", SHUTS_DOWN)]),
    (
        "systemctl service launchctl pm2 supervisorctl",
        &[
            ("reboot|poweroff|halt|kexec", SHUTS_DOWN),
            ("~stop|~disable|~kill|~mask|~unload|~bootout ~*slopdeck*", SWITCHES_OFF),
            ("~start|~stop|~restart|~reload|~enable|~disable|~mask|~kill|~load|~unload|~boot*|~delete", SERVICES),
        ],
    ),
    ("crontab", &[("-r", high("deletes every scheduled job")), ("!-l", high("replaces the scheduled jobs"))]),
    ("kill", &[("-1 !~*", high("stops every process")), ("!-0|-l", STOPS)]),
    ("pkill killall", &[("~*slopdeck*", SWITCHES_OFF), ("", STOPS)]),
    ("fuser", &[("-k", STOPS)]),
    ("history", &[("-c", high("clears the shell's history"))]),
    ("ssh-copy-id secret-tool pass gopass", &[("", KEYS)]),
    ("ssh-keygen ssh-add", &[("!-l|-L|-F", KEYS)]),
    ("gpg gpg2", &[("--export-secret*|--delete-secret*", KEYS)]),
    ("security", &[("*-password|dump-keychain|export|*-keychain", KEYS)]),
    ("op bw vault", &[("~read|~get|~export|~write|~put|~delete|~destroy", KEYS)]),
    ("ssh mosh sftp ftp telnet", &[("*", notable("connects to another machine"))]),
    ("scp", &[("", notable("copies files between machines"))]),
    (
        "rsync",
        &[
            ("--delete*|--del|--remove-source-files !-n|--dry-run", DELETES_MANY),
            ("~*:*", notable("copies files between machines")),
        ],
    ),
    ("rclone", &[("delete*|purge|sync|move !--dry-run|-n", DELETES_MANY), ("copy*", SENDS)]),
    ("nc ncat netcat", &[("-e|-c|--exec|--sh-exec", high("hands a shell to the network")), ("!-z", SENDS)]),
    ("socat", &[("~exec:*|~system:*", high("hands a shell to the network")), ("", SENDS)]),
    ("curl", &[("-d|-F|-T|--data*|--form*|--json|--upload-file !-G|--get", SENDS)]),
    ("wget", &[("--post-data|--post-file|--body-data|--body-file", SENDS)]),
    ("http https xh", &[("delete", high("deletes something remote")), ("~post|~put|~patch|~*=*", SENDS)]),
    ("mail mailx sendmail", &[("", SENDS)]),
    ("ngrok cloudflared localtunnel", &[("", notable("opens this machine to the internet"))]),
];
