hoistctl(1)

# NAME

hoistctl - give work to hoistd, and follow it

# SYNOPSIS

*hoistctl* [*--socket* _PATH_] [*--json*] _COMMAND_ [_ARGUMENT_...]

# DESCRIPTION

*hoistctl* talks to *hoistd*(8) over its socket. It reads and writes every
_FILE_ itself. *--json* prints the whole result, for programs.

_SEL_ is *--all*, or one or more of _db_, _db.table_, a glob of either (\* and ?
match no dot) and *@*_FILE_ (one a line), in any letter case. *--workstream*,
*--state* and *--code* narrow it.

Every command that queues work takes *--wait*, which shows progress, outlives a
restart of the daemon, and returns when nothing selected can go further.
Interrupting it cancels nothing.

A command that asks first lists what it will do, on standard error under
*--json*. A yes goes only for the objects in that list.

# COMMANDS

@COMMANDS@

# EXIT STATUS

*0*
	Success, nothing to do, or a cutover that is now held.

*1*
	Refused; or, with *--wait*, a selected object that is neither skipped nor
	too large did not get there.

*2*
	Bad usage or input, a selector that matches nothing, or a question with no
	*--yes* and no terminal.

*3*
	No daemon, after 2 s of grace for one that is starting.

# ENVIRONMENT

*HOIST_SOCKET*
	The socket, unless *--socket* names one. The default is
	_/run/hoist/hoistd.sock_.

# SEE ALSO

*hoistd*(8), *hoistd.conf*(5), and the manual in _/usr/share/doc/hoist_.
