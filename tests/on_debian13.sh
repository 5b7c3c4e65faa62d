#!/usr/bin/env bash
# Tries the committed tree on a bare Debian 13, whose only extra is micromamba. It needs root.
#   on_debian13.sh FOLDER root   run.sh with apt's gcc 14 and glibc 2.41 beside the fetched toolkit
#   on_debian13.sh FOLDER user   both of the README's commands, with no root and no compiler
set -euo pipefail
if [[ -z ${IN_OWN_MOUNTS-} ]]; then
    IN_OWN_MOUNTS=yes exec unshare --mount --pid --fork "$0" "$@"
fi
project=$(cd "$(dirname "$0")/.." && pwd)
folder=$1 who=$2
base=$folder/base system=$folder/$who

if [[ ! -e $base/complete ]]; then
    rm -rf "$base"
    mkdir -p "$base"
    debootstrap --variant=minbase trixie "$base" >/dev/null
    touch "$base/complete"
fi
rm -rf "$system"
cp -a "$base" "$system"
install -D /etc/ssl/certs/ca-certificates.crt "$system/etc/ssl/certs/ca-certificates.crt"
cp /etc/resolv.conf /etc/hosts "$system/etc"
cp "$(command -v micromamba)" "$system/usr/local/bin"
mount -t proc proc "$system/proc"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$system/dev/pts"
mkdir -p "$system/home/lab/smembench"
git -C "$project" archive HEAD | tar -x -C "$system/home/lab/smembench"

user=0
[[ $who == root ]] || user=1000
chown -R $user:$user "$system/home/lab"

# inside COMMAND: in the checkout, with none of this machine's settings.
inside() {
    chroot --userspec=$user:$user "$system" /usr/bin/env -i -C /home/lab/smembench HOME=/home/lab \
        PATH=/usr/local/bin:/usr/bin:/usr/sbin SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
        bash -ec "$1" </dev/null
}

inside 'scripts/run.sh && test -s runs/*/recorded/index.html && build/smembench list'
if [[ $who == root ]]; then
    inside 'SMEMBENCH_ARCH=90 scripts/run.sh'
    inside 'build/smembench doctor | grep "CUDA 12.9"'
    inside 'dpkg-query --show >packages && grep gcc-14 packages && ! grep -E "nvidia|cuda" packages'
else
    inside 'CI=true scripts/test.sh'
fi
