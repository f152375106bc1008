hoistd.conf(5)

# NAME

hoistd.conf - settings for hoistd

# DESCRIPTION

A UTF-8 file of *[section]* and *key = value* lines, of at most 4 MB and 64 kB a
line. Keys are read in any letter case. *#* or *;* starts a comment, at the
start of a line or after a space. In a path, a profile or a principal it also
needs a space after it, and after a value of *skip* a *;* is an error. A value
may be in quotes. Relative paths start from the file's folder.

A time has a unit: *ms*, *s*, *m*, *h*, *d* or *w*, as in *1h 30m*. A size is in
bytes, in *kB*, *MB*, *GB* or *TB* (powers of ten), or in *KiB*, *MiB*, *GiB* or
*TiB* (powers of two).

A file with an unknown, repeated or bad setting is refused whole, and each bad
line is named. *hoistctl reload* applies a change, or says that it needs a
restart.

What *[warehouse]* leaves out is taken from Databricks' usual environment
variables and from _~/.databrickscfg_. Credentials named *token* and
*client_secret* that systemd passes with *LoadCredential=* need no setting.

@SETTINGS@

# SEE ALSO

*hoistd*(8), *hoistctl*(1)
