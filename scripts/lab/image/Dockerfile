ARG BASE
FROM $BASE
COPY trusted.crt /usr/local/share/ca-certificates/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates curl dbus iproute2 openssh-server procps python3 sudo systemd systemd-sysv \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /usr/sbin/policy-rc.d /etc/ssh/ssh_host_*
COPY boot /boot-host
STOPSIGNAL SIGRTMIN+3
CMD ["/bin/sh", "/boot-host"]
