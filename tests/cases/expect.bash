# For the cases that are scripts.

# expect ROWS SQL: ends the case unless the query gives these rows on the file `profile`.
expect() {
    local got
    got=$(memq sql --list profile "$2")
    [ "$got" = "$1" ] || { printf '%s\nexpected %s\ngot      %s\n' "$2" "$1" "$got"; exit 1; }
}
