hoistd(8)

# NAME

hoistd - move a Hive metastore into Databricks Unity Catalog

# SYNOPSIS

*hoistd* [*--config* _FILE_] [*--verbose*]

*hoistd* [*--config* _FILE_] *--init* *--host* _URL_ *--warehouse-id* _ID_

*hoistd* [*--config* _FILE_] *--check*

# DESCRIPTION

*hoistd* assesses, copies and verifies tables, views and grants through a SQL
warehouse. It runs in the foreground, and *hoistctl*(1) gives it work. It records
each statement before it sends it, so it can be stopped or killed at any moment.

It logs to the journal under systemd, and to standard error elsewhere. Journal
entries carry the fields *HOIST_DATABASE*, *HOIST_TABLE*, *HOIST_STEP*,
*HOIST_STATEMENT_ID* and *HOIST_CODE*, where they apply.

# OPTIONS

*-c*, *--config* _FILE_
	The settings; see *hoistd.conf*(5).

*-v*, *--verbose*
	Log in detail.

*--check*
	Check the settings, mapping, credentials, warehouse and rights, and exit.

*--init*
	Write new settings and a mapping of one entry, overwriting neither.
	Settings anywhere but in the default place keep the store, the socket and
	the mapping beside them. The mapping needs the workspace's id: if *hoistd*
	cannot sign in yet, it writes the mapping when it first can.

*--host* _URL_, *--warehouse-id* _ID_, *--token-file* _FILE_, *--profile* _NAME_
	Values for *--init* to write.

*--steps*
	Print every flow with its steps, as JSON.

*--version*, *--help*
	Print the version, or the options.

# SIGNALS

*SIGTERM*, *SIGINT*
	Stop within 5 seconds. Statements go on running in the warehouse, and the
	next start takes them up.

*SIGHUP*
	Read the settings and the mapping again. If either is bad, both stay as
	they were. *hoistctl reload* does the same, and reports the result.

# EXIT STATUS

*0*
	Stopped on request.

*1*
	Could not open the store or the socket, or *--check* found a fault.

*2*
	Bad options.

*78*
	Bad settings or a bad mapping. systemd does not restart it.

# FILES

_/etc/hoist/hoistd.conf_
	The settings.

_/var/lib/hoist/hoist.db_
	The store, with the status tables. Members of *hoist-monitor* can read it.

_/var/lib/hoist/mapping.csv_
	The mapping.

_/run/hoist/hoistd.sock_
	The socket. Members of *hoist* can use it.

# SEE ALSO

*hoistctl*(1), *hoistd.conf*(5), and the manual in _/usr/share/doc/hoist_.
