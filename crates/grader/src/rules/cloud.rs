//! Containers, clusters, cloud accounts and hosting.

use super::{ACCESS, DEPLOYS, ESCALATES, MIGRATES, PUBLISHES, Tool};
use crate::paths::KEYS;
use crate::{Finding, high, notable};

const TEARS_DOWN: Finding = high("destroys infrastructure");
const DELETES: Finding = high("deletes cloud resources");
const CHANGES: Finding = notable("changes cloud resources");
const DELETES_VOLUMES: Finding = high("deletes containers' data");

pub const TOOLS: &[Tool] = &[
    (
        "docker docker-compose podman podman-compose nerdctl",
        &[
            ("system|volume|container prune|reset", DELETES_VOLUMES),
            ("image prune -a|--all", high("deletes every unused image")),
            ("~rm ~***", DELETES_VOLUMES),
            ("machine|secret|swarm rm|reset|leave", DELETES),
            ("volume rm|remove", DELETES_VOLUMES),
            ("~down|~rm -v|--volumes", DELETES_VOLUMES),
            ("push", PUBLISHES),
            ("image|compose|manifest push", PUBLISHES),
            ("--push", PUBLISHES),
            ("stack|service deploy|update|create|rm", DEPLOYS),
            ("--privileged|--pid=host*|~/:*|~/var/run/docker.sock*", ESCALATES),
            ("login", KEYS),
            ("", notable("uses docker")),
        ],
    ),
    (
        "kubectl oc k",
        &[
            ("delete|drain !--dry-run", high("deletes cluster resources")),
            ("apply|create|edit|patch|replace|scale|set|taint !--dry-run", high("changes a cluster")),
            ("rollout restart|undo", DEPLOYS),
            ("get secret*", KEYS),
            ("config view --raw", KEYS),
            ("annotate|attach|cordon|cp|debug|exec|expose|label|port-forward|run", notable("acts in a cluster")),
            ("config use-context|set*", notable("switches cluster")),
        ],
    ),
    (
        "helm helmfile",
        &[
            ("uninstall|un|delete|del|destroy !--dry-run", TEARS_DOWN),
            ("install|upgrade|rollback|apply|sync !--dry-run", DEPLOYS),
            ("push", PUBLISHES),
        ],
    ),
    ("kind minikube k3d eksctl vagrant", &[("~delete|~destroy", TEARS_DOWN), ("~create|~start|~up", CHANGES)]),
    ("argocd flux", &[("~delete|~uninstall", TEARS_DOWN), ("~sync|~rollback|~reconcile|~bootstrap", DEPLOYS)]),
    (
        "terraform tofu terragrunt",
        &[
            ("~destroy", TEARS_DOWN),
            ("~apply -destroy", TEARS_DOWN),
            ("~apply", high("changes infrastructure")),
            ("state|workspace rm|mv|push|delete", high("changes infrastructure state")),
            ("import|taint|force-unlock", high("changes infrastructure state")),
            ("init", super::INSTALLS),
        ],
    ),
    ("pulumi", &[("destroy|down", TEARS_DOWN), ("stack|state rm|delete", TEARS_DOWN), ("up|update", DEPLOYS)]),
    ("cdk cdktf sam serverless sls sst", &[("destroy|delete|remove", TEARS_DOWN), ("deploy|sync|bootstrap", DEPLOYS)]),
    ("ansible-playbook", &[("!--check|--syntax-check|--list-tasks|--version", DEPLOYS)]),
    ("ansible", &[("~*state=absent*", DELETES), ("-a|-m", notable("runs on other machines"))]),
    ("kubeadm talosctl", &[("reset", TEARS_DOWN)]),
    ("virsh vboxmanage wsl", &[("~undefine|~vol-delete|~unregistervm|--unregister", TEARS_DOWN)]),
    (
        "aws",
        &[
            ("s3 rm|rb !--dryrun", DELETES),
            ("s3 mv --recursive !--dryrun", DELETES),
            ("* *-deletion|*-delete-*|close-account|empty*|release-address|reset-db*|force-delete*", DELETES),
            ("s3 sync --delete !--dryrun", DELETES),
            ("* delete*|terminate*|deregister*|purge*|batch-delete*|remove*", DELETES),
            ("* deploy|create-deployment|create-stack|update-stack|update-function-code|update-service", DEPLOYS),
            ("iam attach*|create*|detach*|put*|update*|add*", ACCESS),
            ("* get-secret-value|get-session-token|get-login-password|export-credentials", KEYS),
            ("--with-decryption", KEYS),
            ("configure get|set", KEYS),
            ("* cp|mv|sync|mb|create*|put*|update*|modify*|run*|start*|stop*|reboot*|invoke|send*|publish", CHANGES),
        ],
    ),
    (
        "gcloud gsutil az doctl hcloud linode-cli oci",
        &[
            ("~delete|~delete-batch|~destroy|~purge|~rm|~rb", DELETES),
            ("~*-delete|~delete-*|~*-destroy|~purge-* !~describe|~list|~show|~logs|~call", DELETES),
            ("~rsync|~sync -d|--delete*|--delete-destination !-n|--dry-run", DELETES),
            ("~remove|~terminate|~flush|~restore !~config|~components|~extension|~list|~describe", DELETES),
            ("~deploy|~up !~list|~describe|~show|~logs", DEPLOYS),
            ("deployment ~create", DEPLOYS),
            ("~add-iam-policy-binding|~set-iam-policy|~remove-iam-policy-binding", ACCESS),
            ("~print-access-token|~print-identity-token|~get-access-token", KEYS),
            ("~secret|~secrets|~keys ~access|~show|~create", KEYS),
            ("~create|~update|~set|~start|~stop|~restart|~resize|~cp|~mv|~rsync|~upload|~submit|~ssh", CHANGES),
        ],
    ),
    (
        "wrangler",
        &[
            ("~deploy|~publish|~rollback !--dry-run", DEPLOYS),
            ("~delete|~*:delete|~purge", DELETES),
            ("d1 time-travel restore", MIGRATES),
            ("d1 migrations apply", MIGRATES),
            ("~secret ~put|~bulk", KEYS),
            ("~put|~create|~upload|--remote", CHANGES),
        ],
    ),
    ("vercel vc", &[("!~*|--version|--help", DEPLOYS), ("--prod !~build", DEPLOYS), (".|promote|redeploy", DEPLOYS)]),
    (
        "vercel vc netlify fly flyctl firebase heroku railway amplify eb kamal cap eas",
        &[
            ("~deploy|~*:deploy|~up|~launch|~publish|~submit|~rollback|~*:rollback|~*:release", DEPLOYS),
            (
                "~destroy|~*:destroy|~delete|~*:delete|~remove|~rm|~terminate|~*:reset|~*:remove|~*:restore|~down",
                DELETES,
            ),
            ("~secrets|~env|~variables ~set|~add|~pull|~unset", KEYS),
            ("~*:set|~scale|~*:scale|~restart|~create|~ssh", CHANGES),
        ],
    ),
];
