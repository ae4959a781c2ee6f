# shellcheck shell=sh
# Build scripts source this file for the toolkit's variables, which `vnpu exec` has set already.
if [ -z "${VNPU_EXEC_INBOX:-}" ]; then
  echo "set_env.sh: this toolkit works only beneath 'vnpu exec COMMAND'" >&2
  return 1
fi
