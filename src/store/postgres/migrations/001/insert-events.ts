import { INDEX_PLANS } from './support.js'

export const insertEvents = `
create function hookwell.matches_type(patterns text, type text) returns boolean language plpgsql immutable as $$
declare
  pattern text;
begin
  foreach pattern in array string_to_array(patterns, chr(10)) loop
    if pattern = type or (right(pattern, 1) = '*' and starts_with(type, left(pattern, -1))) then
      return true;
    end if;
  end loop;
  return false;
end $$;

-- Only inserts, so a caller's long transaction holds no row that anyone else needs.
-- Each event names its own slice of the bodies. lock_wait is null inside a caller's transaction.
create function hookwell.insert_events(batch json, bodies bytea, at_ms bigint, lock_wait text)
returns json language plpgsql ${INDEX_PLANS} as $$
declare
  moment bigint := coalesce(at_ms, hookwell.now_ms());
  repeated text[];
  ready bigint[];
  duplicates json := '{}';
begin
  if lock_wait is not null then
    perform hookwell.own_transaction(lock_wait);
  end if;

  with input as materialized (
    select * from rows from (json_to_recordset(batch) as (
      id text, owner text, type text, key text, subject text, "occurredAt" bigint, "contentType" text,
      headers text, "dataOffset" integer, "onlyEndpoint" bigint, start integer, length integer
    )) with ordinality
  ), stored as (
    -- In key order, or two batches with the same keys could deadlock.
    insert into hookwell.events
      (id, owner, type, key, subject, occurred_at, content_type, headers, data_offset, only_endpoint, xid, body)
    select id, owner, type, key, subject, "occurredAt", "contentType", headers, "dataOffset", "onlyEndpoint",
      case when starts_with(owner, 'source:') then pg_current_xact_id() end, substr(bodies, start + 1, length)
    from (select * from input order by key collate "C", owner collate "C", ordinality) as sorted
    on conflict (key, owner) where key is not null do nothing
    returning id
  ), routes as materialized (
    select input.id, input.owner, input.ordinality, target.*
    from input left join lateral (
      select seq, disabled_at is null as enabled,
        coalesce(seq = input."onlyEndpoint", types is null or hookwell.matches_type(types, input.type)) as wanted
      from hookwell.endpoints where owner = input.owner and deleted_at is null offset 0
    ) as target on true
    where input.id in (select id from stored)
  ), queued as (
    insert into hookwell.queue (event_id, endpoint, queued_at, due_at)
    select id, seq, moment, moment from routes where wanted order by ordinality
  ), parked as (
    insert into hookwell.unrouted (owner, event_id)
    select owner, id from routes where seq is null and starts_with(owner, 'source:')
  )
  select array(select id from input where id not in (select id from stored)),
    array(select distinct seq from routes where wanted and enabled)
  into repeated, ready;

  -- A second statement, whose snapshot includes a first event that was committed while this one waited.
  if repeated <> '{}' then
    select json_object_agg(input.id, (select id from hookwell.events where key = input.key and owner = input.owner))
    into duplicates
    from json_to_recordset(batch) as input (id text, owner text, key text) where input.id = any(repeated);
  end if;
  return json_build_object('duplicates', duplicates, 'ready', ready);
end $$;
`
