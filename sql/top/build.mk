SQL_TOP = \
	sql/top/begin.sql \
	sql/top/holders.sql \
	sql/top/label.sql \
	sql/top/list.sql \
	sql/top/notice.sql \
	sql/top/run.sql \
	sql/top/sample.sql \
	sql/top/site.sql \
	sql/top/stack.sql \
	sql/top/timeline.sql
