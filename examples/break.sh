#!/bin/sh
# Changes a route's prefix in a copy of the bookshop, and has Seamline find the request that this breaks.
# Usage: break.sh [SEAMLINE]
set -e
shop=$(dirname "$0")/bookshop router=server/bookshop/routers/orders.py copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R "$shop/." "$copy"
sed 's|prefix="/orders"|prefix="/order"|' "$shop/$router" > "$copy/$router"
echo 'With the server'\''s "/orders" changed to "/order":'
! "${1:-seamline}" check --root "$copy"
