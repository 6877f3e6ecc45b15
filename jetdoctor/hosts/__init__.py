"""The only package that reads a target: its files, and the output of its commands."""

from jetdoctor.hosts.host import Host, HostKind, KeptLog
from jetdoctor.hosts.requests import Command, List, Read, Request
from jetdoctor.hosts.snapshot import Entry, Output, Snapshot

__all__ = ["Command", "Entry", "Host", "HostKind", "KeptLog", "List", "Output", "Read", "Request", "Snapshot"]
