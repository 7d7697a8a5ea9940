#!/bin/sh
# Run `graphval job ARGUMENTS` every day at GRAPHVAL_RUN_AT, in UTC. A failed run does not stop the next one.
set -u
at=${GRAPHVAL_RUN_AT:-05:00}

case $at in
    [01][0-9]:[0-5][0-9] | 2[0-3]:[0-5][0-9] | [01][0-9]:[0-5][0-9]:[0-5][0-9] | 2[0-3]:[0-5][0-9]:[0-5][0-9]) ;;
    *)
        echo "GRAPHVAL_RUN_AT is '$at'. Give a time of day in UTC, such as 05:00." >&2
        exit 2
        ;;
esac

# The shell handles a signal during `wait`, but not during a command in the foreground.
child=
trap '[ -z "$child" ] || kill "$child"; wait; exit 0' TERM INT
run() {
    "$@" &
    child=$!
    wait "$child"
    status=$?
    child=
    return "$status"
}

while :; do
    next=$(date -u -d "$at" +%s)
    [ "$next" -gt "$(date +%s)" ] || next=$((next + 86400))
    echo "The next run is at $(date -u -d "@$next" '+%F %T') UTC." >&2
    # Short sleeps, since one long one would not count the time that the machine is suspended.
    while left=$((next - $(date +%s))) && [ "$left" -gt 0 ]; do
        run sleep $((left < 60 ? left : 60))
    done
    run graphval job "$@"
    echo "The job ended with exit code $?." >&2
done
