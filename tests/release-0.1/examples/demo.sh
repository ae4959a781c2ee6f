#!/usr/bin/env bash
# usage: demo.sh [VNPU]
# Two processes play the IBSet example on one server. Then they play a version that hangs.
set -euo pipefail
vnpu=${1:-vnpu}
scripts=$(dirname "${BASH_SOURCE[0]}")/scripts
unset "${!VNPU_@}"

show() { printf '\n$ %s\n' "$*"; }

# Plays a script with a process for each core. Both get the whole report; one prints it.
play() {
  local command=("$vnpu" run "$scripts/$1" --server "$address" --ranks 2) first=0 second=0
  show "${command[*]} --rank 1 >/dev/null &"
  "${command[@]}" --rank 1 >/dev/null &
  printf '$ %s\n' "${command[*]} --rank 0"
  "${command[@]}" --rank 0 || first=$?
  wait $! || second=$?
  [[ $first == "$2" && $second == "$2" ]]
}

show "$vnpu serve --listen 127.0.0.1:0 &"
exec 3< <(exec "$vnpu" serve --listen 127.0.0.1:0 --log-level warn)
server=$!
trap 'kill "$server"' EXIT
read -r -u 3 banner
echo "$banner"
address=${banner##* }

play handoff.npu 0
echo "Both of its expectations held: z is 256 twos, then 256 threes."
play hang.npu 1
