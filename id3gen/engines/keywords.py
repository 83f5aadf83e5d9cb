"""Words that cannot be bare names in SQL.

In PostgreSQL and Snowflake quotes also fix a name's case, so each has its own list. Elsewhere
needless quotes do no harm, and one list serves all.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# fmt: off
POSTGRES = _words("""
    all analyse analyze and any array as asc asymmetric authorization binary both case cast check
    collate collation column concurrently constraint create cross current_catalog current_date
    current_role current_schema current_time current_timestamp current_user default deferrable desc
    distinct do else end except false fetch for foreign freeze from full grant group having ilike in
    initially inner intersect into is isnull join lateral leading left like limit localtime
    localtimestamp natural not notnull null offset on only or order outer overlaps placing primary
    references returning right select session_user similar some symmetric system_user table
    tablesample then to trailing true union unique user using variadic verbose when where window
    with
""")
SNOWFLAKE = _words("""
    account all alter and any as between by case cast check column connect connection constraint
    create cross current current_date current_time current_timestamp current_user database delete
    distinct drop else exists false following for from full grant group gscluster having ilike in
    increment inner insert intersect into is issue join lateral left like localtime localtimestamp
    minus natural not null of on or order organization qualify regexp revoke right rlike row rows
    sample schema select set some start table tablesample then to trigger true try_cast union unique
    update using values view when whenever where window with
""")
ANYWHERE = POSTGRES | SNOWFLAKE | _words("""
    accessible add admin after anti asensitive asof assert_rows_modified at attach autoincrement
    backup before begin bigint blob body break browse bulk call cascade change char character
    checkpoint close clustered coalesce columns commit compute condition conflict contains
    containstable continue convert cube cume_dist cursor databases day_hour day_microsecond
    day_minute day_second dbcc deallocate dec decimal declare deferred define delayed
    delete_domain_id dense_rank deny describe detach deterministic disk distinctrow distributed div
    do_domain_ids double dual dump each elseif elsif empty enclosed enum errlvl escape escaped
    exclude exclusive exec execute exit explain external extract fail file fillfactor filter
    first_value float float4 float8 force freetext freetexttable fulltext function general generated
    get get_master_public_key glob goto graph_table grouping groups hash high_priority history
    holdlock hour_microsecond hour_minute hour_second identity identity_insert identitycol if ignore
    ignore_domain_ids ignore_server_ids immediate index indexed infile inout insensitive instead int
    int1 int2 int3 int4 int8 integer interval io_after_gtids io_before_gtids iterate json_table key
    keys kill lag lambda last_value lead leave linear lineno lines load lock long longblob longtext
    lookup loop low_priority map master_bind master_demote_to_replica master_demote_to_slave
    master_heartbeat_period master_ssl_verify_server_cert match maxvalue mediumblob mediumint
    mediumtext member merge middleint minute_microsecond minute_second mod modifies national new no
    no_write_to_binlog nocheck nonclustered nothing nth_value ntile nullif nulls numeric off offsets
    open opendatasource openquery openrowset openxml optimize optimizer_costs option optionally
    others out outfile over package page_checksum parallel parse_gcol_expr parse_vcol_expr partition
    percent percent_rank period persist persist_only pivot pivot_longer pivot_wider plan portion
    position positional pragma preceding precision print proc procedure proto public purge query
    raise raiserror range rank read read_write reads readtext real reconfigure recursive
    ref_system_id reindex release rename repeat replace replication require resignal respect restore
    restrict return revert role rollback rollup row_number rowcount rowguidcol rowtype rule save
    schemas second_microsecond securityaudit semi sensitive separator setuser show shutdown signal
    slow smallint spatial specific sql sql_after_gtids sql_before_gtids sql_big_result
    sql_buffer_result sql_cache sql_calc_found_rows sql_no_cache sql_small_result sqlexception
    sqlstate sqlwarning ssl starting statistics stats_auto_recalc stats_persistent
    stats_sample_pages stored straight_join struct summarize system system_time temp temporary
    terminated textsize time tinyblob tinyint tinytext top tran transaction treat truncate
    try_convert tsequal tuple unbounded undo unknown unlock unnest unpack unpivot unsigned
    updatetext usage use utc_date utc_time utc_timestamp vacuum varbinary varchar varcharacter
    varying versioning virtual waitfor while within without write writetext xor year_month zerofill
""")
