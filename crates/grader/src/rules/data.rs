//! Databases and their migration tools. The statements that a client is given are graded in `sql`.

use super::{DEPLOYS, MIGRATES, Tool};
use crate::{Finding, high, notable};

const DELETES: Finding = high("deletes database data");
const RESTORES: Finding = high("overwrites a database");
const WRITES: Finding = notable("writes to a database");

pub const TOOLS: &[Tool] = &[
    ("dropdb dropuser pg_dropcluster pg_resetwal", &[("", DELETES)]),
    ("createdb createuser mongoimport", &[("", WRITES)]),
    ("mysqladmin turso pscale bq", &[("~drop|~destroy|~delete|~rm|~truncate", DELETES)]),
    ("pg_restore mongorestore", &[("!-l|--list", RESTORES)]),
    (
        "redis-cli valkey-cli",
        &[
            ("~flushall|~flushdb|~del|~unlink", DELETES),
            ("~set|~hset|~lpush|~rpush|~sadd|~expire|~eval|~shutdown", WRITES),
        ],
    ),
    ("dvc", &[("gc|destroy|remove !--dry", DELETES)]),
    ("kafka-topics kafka-topics.sh", &[("--delete", DELETES)]),
    ("kafka-consumer-groups kafka-consumer-groups.sh", &[("--delete|--execute", DELETES)]),
    (
        "prisma",
        &[
            ("migrate deploy|dev|reset|resolve !--create-only", MIGRATES),
            ("db push|execute", MIGRATES),
            ("db seed", WRITES),
        ],
    ),
    ("drizzle-kit", &[("push*|migrate|drop", MIGRATES)]),
    ("alembic", &[("upgrade|downgrade|stamp !--sql", MIGRATES)]),
    ("flask", &[("db upgrade|downgrade", MIGRATES), ("drop*|reset*", DELETES)]),
    (
        "manage.py django-admin django",
        &[
            ("migrate !--plan|--check", MIGRATES),
            ("flush|reset_db|reset_schema|delete*|purge*|wipe*", DELETES),
            ("loaddata", WRITES),
        ],
    ),
    (
        "atlas dbmate diesel flyway goose liquibase migrate sqitch sqlx",
        &[(
            "~up|~down|~run|~redo|~revert|~reset|~drop*|~down-to|~force|~undo|~apply|~migrate|~clean|~update|~rollback*|~deploy \
             !~add|~create|~new|~generate|~info|~status|~diff",
            MIGRATES,
        )],
    ),
    (
        "supabase",
        &[
            ("db push|reset", MIGRATES),
            ("migration up|down|repair", MIGRATES),
            ("~deploy", DEPLOYS),
            ("~delete|~rm|--no-backup", DELETES),
        ],
    ),
    ("rails", &[("destroy|d", notable("deletes generated files"))]),
];
