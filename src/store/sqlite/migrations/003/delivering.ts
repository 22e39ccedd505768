export const delivering = `
alter table hookwell_endpoints add column paused_until integer not null default 0;
alter table hookwell_endpoints add column batch_bytes integer;
alter table hookwell_endpoints add column batch_bytes_until integer not null default 0;
alter table hookwell_endpoints add column reorder_from text;
alter table hookwell_endpoints add column commanded_at integer not null default 0;
alter table hookwell_endpoints add column enabling integer not null default 0;

-- Format 2 left batches and retries out of line when an endpoint's order changed.
update hookwell_endpoints set reorder_from = '0 0' where order_by_subject = 1 and deleted_at is null
  and exists (select 1 from hookwell_queue where state in (0, 1, 2, 3, 4) and endpoint = seq and order_key is null);
insert into hookwell_tasks (id, input, stepped_at)
select 'reorder ' || seq, '{"kind":"reorder","endpoint":' || seq || '}', 0 from hookwell_endpoints where reorder_from is not null;

alter table hookwell_sources add column key_scope text not null default '';

alter table hookwell_tasks add column error text;
alter table hookwell_tasks add column failures integer not null default 0;
alter table hookwell_tasks add column erases integer not null default 0;

alter table hookwell_declarations add column applies_from integer not null default 0;

create table hookwell_response_copies (
  started_at integer not null,
  endpoint integer not null,
  holders text not null,
  primary key (started_at, endpoint)
) strict;

insert into hookwell_response_copies
select started_at, endpoint, group_concat(id, char(10)) from (
  select id, (select seq from hookwell_endpoints where id = subject) as endpoint,
    cast(round(unixepoch(cast(body as text) ->> '$.data.lastError.at', 'subsec') * 1000) as integer) as started_at
  from hookwell_events where owner = 'source:system' and data_offset is not null
) where started_at is not null and endpoint is not null group by started_at, endpoint;
`
