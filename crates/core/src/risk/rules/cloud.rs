//! Containers, clusters, cloud accounts and hosting.

use super::{ACCESS, DEPLOYS, ESCALATES, MIGRATES, PUBLISHES, Tool};
use crate::risk::paths::KEYS;
use crate::risk::{Finding, high, notable};

const TEARS_DOWN: Finding = high("destroys infrastructure");
const DELETES: Finding = high("deletes cloud resources");
const CHANGES: Finding = notable("changes cloud resources");
const DELETES_VOLUMES: Finding = high("deletes containers' data");

pub const TOOLS: &[Tool] = &[
    (
        "docker docker-compose podman podman-compose nerdctl",
        &[
            ("~prune", DELETES_VOLUMES),
            ("volume rm|remove", DELETES_VOLUMES),
            ("~down|~rm -v|--volumes", DELETES_VOLUMES),
            ("~push|--push", PUBLISHES),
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
            ("uninstall|delete|destroy !--dry-run", TEARS_DOWN),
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
    ("pulumi", &[("destroy|down", TEARS_DOWN), ("stack rm", TEARS_DOWN), ("up|update", DEPLOYS)]),
    ("cdk cdktf sam serverless sls sst", &[("destroy|delete|remove", TEARS_DOWN), ("deploy|sync|bootstrap", DEPLOYS)]),
    ("ansible-playbook", &[("!--check|--syntax-check|--list-tasks|--version", DEPLOYS)]),
    ("ansible", &[("-a|-m", notable("runs on other machines"))]),
    (
        "aws",
        &[
            ("s3 rm|rb !--dryrun", DELETES),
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
            ("~deploy|~up !~list|~describe", DEPLOYS),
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
            ("~delete", DELETES),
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
            ("~destroy|~*:destroy|~delete|~*:delete|~remove|~rm|~terminate|~*:reset|~down", DELETES),
            ("~secrets|~env|~variables ~set|~add|~pull|~unset", KEYS),
            ("~*:set|~scale|~*:scale|~restart|~create|~ssh", CHANGES),
        ],
    ),
];
