# The words in which a state is described.
set -e

# Adds a line that is nowhere else to each file, as a person's work would.
work() {
  for file; do
    mkdir -p "$(dirname "$file")"
    echo "work $(od -An -N8 -tx8 /dev/urandom)" >>"$file"
  done
}

# Writes each file as a tool would, which can write it again.
made() {
  for file; do
    mkdir -p "$(dirname "$file")"
    echo "made for $file" >"$file"
  done
}

# Commits everything.
save() {
  git add -A
  git commit -qm "Save $(od -An -N4 -tx4 /dev/urandom)"
}

# Begins a branch, with a commit that adds to each file.
branch() {
  git checkout -qb "$1"
  shift
  work "$@"
  save
}

# Another person pushes a commit to this branch. It is fetched, and not merged.
theirs() {
  work theirs.js
  git add theirs.js
  git -c user.name=Colleague -c user.email=colleague@example.com commit -qm 'Their work'
  git push -q origin HEAD
  git reset -q --keep HEAD~1
}

# Commits a file with these lines, in which `\t` is a tab.
commit_file() {
  file=$1
  shift
  mkdir -p "$(dirname "$file")"
  printf '%b\n' "$@" >"$file"
  chmod +x "$file"
  git add "$file"
  git commit -qm "Add $file"
}
