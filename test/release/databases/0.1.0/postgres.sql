-- PostgreSQL database dump
-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
-- Name: hookwell; Type: SCHEMA; Schema: -; Owner: -
CREATE SCHEMA hookwell;
-- Name: checked_line(text, text, boolean); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.checked_line(field text, value text, trimmed boolean) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
declare
  -- The characters that JavaScript's trim() removes.
  spaces constant text := '[ \t\n\v\f\r\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+';
  line text := case when trimmed then regexp_replace(value, '^' || spaces || '|' || spaces || '$', '', 'g') else value end;
begin
  if length(line) not between 1 and 256 or line ~ '[\u0001-\u001f\u007f-\u009f]' then
    raise invalid_parameter_value using message = field || ': must be 1 to 256 characters on one line';
  end if;
  return line;
end $_$;
-- Name: checked_time(text, text); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.checked_time(field text, value text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  -- Digits past the millisecond are cut off here, since a cast would round them.
  parts text[] := regexp_match(upper(hookwell.checked_line(field, value, true)),
    '^(\d{4}-\d\d-\d\d)[T ]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?:(\.\d{1,3})\d*)?(Z|[+-]\d\d:\d\d)$');
  moment timestamptz;
begin
  begin
    moment := parts[1] || 'T' || parts[2] || coalesce(parts[3], '') || parts[4];
  exception when data_exception then
    moment := null;
  end;
  if moment is null then
    raise invalid_parameter_value
      using message = field || ': must be an RFC 3339 time with a zone, such as 2026-03-01T12:00:00Z';
  elsif moment not between '1970-01-01T00:00:00Z' and '9999-12-31T00:00:00Z' then
    raise invalid_parameter_value using message = field || ': must be between the years 1970 and 9999';
  end if;
  return moment;
end $_$;
-- Name: exchange(bigint, bigint, bigint, json, bigint[], json, bigint, bigint); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.exchange(me bigint, token bigint, lease_ms bigint, successes json, succeeded bigint[], wants json, slack_ms bigint, at_ms bigint) RETURNS TABLE(endpoint bigint, wait_ms bigint, event_id text, attempts integer, tries integer, crashes smallint, batch_id text, type text, key text, content_type text, headers text, data_offset integer, body bytea)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
declare
  moment bigint;
  want record;
  held bigint;
  alone boolean;
  free bigint;
  start double precision;
  barrier bigint;
  claimed bigint;
begin
  perform hookwell.own_transaction('15s');
  -- Bodies are sent before the commit, so a caller that froze and reads no more would keep its locks.
  perform set_config('tcp_user_timeout', '10s', true);
  if succeeded <> '{}' then
    -- Locked first and in order, or updating the streaks could deadlock.
    perform from hookwell.endpoints where seq = any(succeeded) order by seq for no key update;
    perform hookwell.record_successes(successes, at_ms);
    update hookwell.endpoints set failure_count = 0, failing_since = null, version = version + timing_out, timing_out = 0
    where seq = any(succeeded) and failing_since is not null and disabled_at is null;
  end if;
  for want in
    select asked.*, locked.version = asked.version as current, locked.next_send_at
    from json_to_recordset(wants) as asked (
      endpoint bigint, version bigint, cap integer, ahead integer, "limit" integer, ordered boolean, batched boolean,
      "gapMs" double precision
    ) cross join lateral (
      select version, next_send_at from hookwell.endpoints where seq = asked.endpoint
      offset 0 for no key update skip locked
    ) as locked
  loop
    moment := coalesce(at_ms, hookwell.now_ms());
    endpoint := want.endpoint;
    wait_ms := null;
    if not want.current then
      return next;
      continue;
    end if;
    -- Counted after the lock, in a statement of its own, or the snapshot would miss another's claim.
    select count(*), coalesce(bool_and(worker = me), true) into held, alone
    from (select worker from hookwell.queue where state = 1 and endpoint = want.endpoint order by position) as leases;
    free := least(want."limit", want.cap - held + case when alone then want.ahead else 0 end);
    continue when free <= 0;
    if want."gapMs" > 0 then
      start := case when moment - want.next_send_at > slack_ms then moment else want.next_send_at end;
      if start > moment then
        wait_ms := ceil(start - moment);
        return next;
        continue;
      end if;
      free := least(free, 1 + floor((moment - start) / want."gapMs"));
    end if;
    barrier := null;
    if want.ordered then
      select position into barrier from hookwell.queue where state = 2 and endpoint = want.endpoint
      order by position limit 1;
    end if;
    return query
      with taken as (
        update hookwell.queue set state = 1, worker = me, lease = token, leased_at = moment, lease_until = moment + lease_ms
        where ctid = any(array(
          select ctid from hookwell.queue where state = 0 and endpoint = want.endpoint order by position limit free
        )) and (barrier is null or position < barrier) and (not want.batched or batch_id is not null)
        returning position, endpoint, event_id, attempts, tries, crashes, batch_id
      )
      select endpoint, null::bigint, event_id, attempts, tries, crashes, batch_id, event.*
      from (select * from taken order by position) as taken cross join lateral (
        select type, key, content_type, headers, data_offset, body from hookwell.events where id = taken.event_id offset 0
      ) as event;
    get diagnostics claimed = row_count;
    if want."gapMs" > 0 and claimed > 0 then
      start := start + claimed * want."gapMs";
      update hookwell.endpoints set next_send_at = start where seq = want.endpoint;
      wait_ms := ceil(start - moment);
      return next;
    end if;
  end loop;
end $$;
-- Name: insert_events(json, bytea, bigint, text); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.insert_events(batch json, bodies bytea, at_ms bigint, lock_wait text) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
-- Name: matches_type(text, text); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.matches_type(patterns text, type text) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $$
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
-- Name: nests_deeper(text, integer); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.nests_deeper(data text, levels integer) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $$
begin
  if octet_length(data) - octet_length(replace(replace(data, '[', ''), '{', '')) <= levels then
    return false;
  end if;
  return exists (
    select from (
      select sum(case when bracket in ('[', '{') then 1 else -1 end) over (order by place) as depth
      from string_to_table(regexp_replace(data, '(?:"(?:[^"\\]|\\.)*"|[^][{}"])+', '', 'g'), null)
        with ordinality as brackets (bracket, place)
    ) as depths where depth > levels);
end $$;
-- Name: now_ms(); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.now_ms() RETURNS bigint
    LANGUAGE sql
    AS $$ select floor(extract(epoch from clock_timestamp()) * 1000)::bigint $$;
-- Name: own_transaction(text); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.own_transaction(lock_wait text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform set_config('lock_timeout', lock_wait, true);
  if current_setting('synchronous_commit') = 'off' then
    perform set_config('synchronous_commit', 'on', true);
  end if;
end $$;
-- Name: publish(text, text, json, text, json); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.publish(tenant text, type text, data json, key text DEFAULT NULL::text, options json DEFAULT NULL::json) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
  fields constant text[] := '{subject,occurredAt,apiVersion,body,contentType}';
  moment bigint := hookwell.now_ms();
  -- Microseconds stand in for the library's counter, so that one transaction's events sort in order.
  id text := 'evt_' || lpad(to_hex(moment), 12, '0')
    || lpad(to_hex((extract(epoch from clock_timestamp()) * 1000000)::bigint - moment * 1000), 8, '0')
    || right(gen_random_uuid()::text, 12);
  given jsonb := jsonb_strip_nulls(coalesce(nullif(options::jsonb, 'null'), '{}'));
  settings json := (select value::json from hookwell.meta where name = 'publish_settings');
  max_bytes bigint := coalesce((settings ->> 'maxPayloadBytes')::bigint, 262144);
  payload text := coalesce(given ->> 'body', btrim(data::text, E' \t\r\n'));
  api_version text := coalesce(given ->> 'apiVersion', settings ->> 'apiVersion');
  content_type text := hookwell.checked_line('contentType', given ->> 'contentType', true);
  occurred_at timestamptz := to_timestamp(moment / 1000.0);
  problem text;
  head text;
  body bytea;
begin
  problem := case
    when tenant is null then 'tenant: is required'
    when type is null then 'type: is required'
    when jsonb_typeof(given) <> 'object' then 'options: must be an object'
    when (data is null) = (given ->> 'body' is null) then 'data: give either data, or body and contentType'
    when (given ? 'body') <> (given ? 'contentType') then 'contentType: goes with body, and only with it'
    when content_type !~ '^[!-~]+/[ -~]+$' then 'contentType: must be a media type such as application/xml'
    when given ? 'body' and given ? 'apiVersion' then 'apiVersion: belongs in the envelope, and body has none'
    else (
      select name || case when name = any(fields) then ': must be a string' else ': is not a known field' end
      from jsonb_each(given) as field (name, value)
      where name <> all(fields) or jsonb_typeof(value) <> 'string'
      limit 1)
  end;
  if problem is not null then
    raise invalid_parameter_value using message = problem;
  end if;
  if octet_length(payload) > max_bytes then
    raise program_limit_exceeded using message = format('%s: is %s bytes, over the limit of %s; send an id to fetch instead',
      case when data is null then 'body' else 'data' end, octet_length(payload), max_bytes);
  end if;
  if data is not null and hookwell.nests_deeper(payload, 100) then
    raise invalid_parameter_value using message = 'data: is nested more than 100 levels deep';
  end if;
  type := hookwell.checked_line('type', type, true);
  if given ? 'occurredAt' then
    occurred_at := hookwell.checked_time('occurredAt', given ->> 'occurredAt');
  end if;
  if data is not null then
    head := format('{"id":"%s","type":%s,"created":"%s",%s"data":', id, to_json(type),
      to_char(occurred_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
      '"api_version":' || to_json(hookwell.checked_line('apiVersion', api_version, true)) || ',');
  end if;
  body := convert_to(coalesce(head || payload || '}', payload), 'UTF8');
  return coalesce(hookwell.insert_events(json_build_array(json_build_object(
    'id', id,
    'owner', 'tenant:' || hookwell.checked_line('tenant', tenant, true),
    'type', type,
    'key', hookwell.checked_line('key', key, false),
    'subject', hookwell.checked_line('subject', given ->> 'subject', true),
    'occurredAt', (extract(epoch from occurred_at) * 1000)::bigint,
    'contentType', coalesce(content_type, 'application/json'),
    'dataOffset', octet_length(convert_to(head, 'UTF8')),
    'start', 0,
    'length', octet_length(body)
  )), body, null, null) -> 'duplicates' ->> id, id);
end $_$;
-- Name: record_successes(json, bigint); Type: FUNCTION; Schema: hookwell; Owner: -
CREATE FUNCTION hookwell.record_successes(successes json, at_ms bigint) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
  moment bigint := coalesce(at_ms, hookwell.now_ms());
  recorded integer;
begin
  with held as materialized (
    select success.*, delivery.* from json_to_recordset(successes) as success (
      "eventId" text, endpoint bigint, lease bigint, "startedAt" bigint, "durationMs" integer, url text,
      "statusCode" smallint, response text
    ) cross join lateral (
      select ctid as address, position, attempts + 1 as number, manual from hookwell.queue
      where event_id = success."eventId" and endpoint = success.endpoint and lease = success.lease
      offset 0 for update
    ) as delivery
  ), dequeued as (
    delete from hookwell.queue where ctid = any(array(select address from held))
  ), finished as (
    insert into hookwell.finished (event_id, endpoint, position, attempts, finished_at)
    select "eventId", endpoint, position, number, moment from held
  )
  insert into hookwell.attempts (event_id, endpoint, number, started_at, duration_ms, url, status_code, manual, response)
  select "eventId", endpoint, number, "startedAt", "durationMs", url, "statusCode", manual, response from held;
  get diagnostics recorded = row_count;
  return recorded;
end $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
-- Name: attempts; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.attempts (
    endpoint bigint NOT NULL,
    started_at bigint NOT NULL,
    number integer NOT NULL,
    duration_ms integer NOT NULL,
    status_code smallint,
    manual smallint NOT NULL,
    event_id text NOT NULL COLLATE pg_catalog."C",
    url text,
    error text,
    response text NOT NULL
);
-- Name: counters; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.counters (
    owner text NOT NULL COLLATE pg_catalog."C",
    bucket bigint NOT NULL,
    endpoint bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    value bigint NOT NULL
)
WITH (fillfactor='80');
-- Name: endpoints; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.endpoints (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    key text COLLATE pg_catalog."C",
    types text,
    ordered smallint NOT NULL,
    settings text NOT NULL,
    sealed text,
    version bigint DEFAULT 1 NOT NULL,
    founding smallint NOT NULL,
    enabled_at bigint NOT NULL,
    disabled_at bigint,
    disabled_reason text,
    deleted_at bigint,
    failure_count bigint DEFAULT 0 NOT NULL,
    failing_since bigint,
    timing_out smallint DEFAULT 0 NOT NULL,
    last_error text,
    next_send_at double precision DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');
-- Name: endpoints_seq_seq; Type: SEQUENCE; Schema: hookwell; Owner: -
ALTER TABLE hookwell.endpoints ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookwell.endpoints_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
-- Name: event_types; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.event_types (
    name text NOT NULL COLLATE pg_catalog."C",
    description text,
    example text
);
-- Name: events; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.events (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    occurred_at bigint,
    content_type text,
    headers text,
    data_offset integer,
    only_endpoint bigint,
    xid xid8,
    body bytea NOT NULL
);
-- Name: finished; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.finished (
    endpoint bigint NOT NULL,
    "position" bigint NOT NULL,
    finished_at bigint NOT NULL,
    attempts integer NOT NULL,
    event_id text NOT NULL COLLATE pg_catalog."C",
    failed_reason text,
    batch_id text
);
-- Name: meta; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.meta (
    name text NOT NULL,
    value text NOT NULL
);
-- Name: migrations; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.migrations (
    version integer NOT NULL,
    breaking smallint NOT NULL
);
-- Name: portal_tokens; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.portal_tokens (
    hash text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    read_only smallint NOT NULL,
    expires_at bigint NOT NULL
);
-- Name: queue; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.queue (
    "position" bigint NOT NULL,
    endpoint bigint NOT NULL,
    queued_at bigint NOT NULL,
    due_at bigint NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    state smallint DEFAULT 0 NOT NULL,
    manual smallint DEFAULT 0 NOT NULL,
    event_id text NOT NULL COLLATE pg_catalog."C",
    crashes smallint,
    batch_id text COLLATE pg_catalog."C",
    worker bigint,
    lease bigint,
    leased_at bigint,
    lease_until bigint
)
WITH (vacuum_truncate='false');
-- Name: queue_position_seq; Type: SEQUENCE; Schema: hookwell; Owner: -
ALTER TABLE hookwell.queue ALTER COLUMN "position" ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME hookwell.queue_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
-- Name: sources; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.sources (
    owner text NOT NULL COLLATE pg_catalog."C",
    settings text NOT NULL,
    sealed text,
    created_at bigint NOT NULL,
    last_rejection text
);
-- Name: unrouted; Type: TABLE; Schema: hookwell; Owner: -
CREATE TABLE hookwell.unrouted (
    owner text NOT NULL COLLATE pg_catalog."C",
    event_id text NOT NULL COLLATE pg_catalog."C"
);
-- Data for Name: attempts; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.attempts VALUES (2, 1796126400000, 1, 1, 503, 0, 'evt_01a23179de00592c4703d162c0875f08', 'https://customer.example/waiting', 'http_status', 'answer');
INSERT INTO hookwell.attempts VALUES (3, 1796126400000, 1, 1, 400, 0, 'evt_01a23179de00592c4704a2f82b0d7fc8', 'https://customer.example/failed', 'http_status', 'answer');
INSERT INTO hookwell.attempts VALUES (4, 1796126400000, 1, 1, 410, 0, 'evt_01a23179de00592c4705ac7ff04a5d26', 'https://customer.example/gone', 'http_status', 'answer');
INSERT INTO hookwell.attempts VALUES (5, 1796126400000, 1, 1, 503, 0, 'evt_01a23179de00592c4706c773a641787d', 'https://customer.example/ordered', 'http_status', 'answer');
INSERT INTO hookwell.attempts VALUES (7, 1796126400000, 1, 1, NULL, 0, 'evt_01a23179de00592c470a1f793b7400a3', NULL, NULL, '');
INSERT INTO hookwell.attempts VALUES (7, 1796126400000, 1, 0, NULL, 0, 'evt_01a23179de00592c470bb3b79580630f', NULL, 'handler_error', 'Not yet');
INSERT INTO hookwell.attempts VALUES (1, 1796126400000, 1, 2, 200, 0, 'evt_01a23179de00592c47022944892d4e26', 'https://customer.example/succeeded', NULL, 'answer');
INSERT INTO hookwell.attempts VALUES (6, 1796126400000, 1, 0, 503, 0, 'evt_01a23179de00592c470772f68f1be6b5', 'https://customer.example/batched', 'http_status', 'answer');
INSERT INTO hookwell.attempts VALUES (6, 1796126400000, 1, 0, 503, 0, 'evt_01a23179de00592c47092d8c3c9d08d3', 'https://customer.example/batched', 'http_status', 'answer');
-- Data for Name: counters; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.counters VALUES ('', 1796126400000, 0, 'accepted', 3);
INSERT INTO hookwell.counters VALUES ('', 1796126400000, 0, 'disabled', 1);
INSERT INTO hookwell.counters VALUES ('', 1796126400000, 0, 'duration:10', 8);
INSERT INTO hookwell.counters VALUES ('', 1796126400000, 0, 'duration_ms', 7);
INSERT INTO hookwell.counters VALUES ('', 1796126400000, 0, 'failed', 2);
INSERT INTO hookwell.counters VALUES ('', 1796126400000, 0, 'failed_attempts', 6);
INSERT INTO hookwell.counters VALUES ('', 1796126400000, 0, 'failed_first', 7);
INSERT INTO hookwell.counters VALUES ('', 1796126400000, 0, 'succeeded:1', 2);
INSERT INTO hookwell.counters VALUES ('source:handled', 1796126400000, 0, 'accepted', 2);
INSERT INTO hookwell.counters VALUES ('source:handled', 1796126400000, 7, 'duration:10', 2);
INSERT INTO hookwell.counters VALUES ('source:handled', 1796126400000, 7, 'duration_ms', 1);
INSERT INTO hookwell.counters VALUES ('source:handled', 1796126400000, 7, 'failed_attempts', 1);
INSERT INTO hookwell.counters VALUES ('source:handled', 1796126400000, 7, 'failed_first', 1);
INSERT INTO hookwell.counters VALUES ('source:handled', 1796126400000, 7, 'succeeded:1', 1);
INSERT INTO hookwell.counters VALUES ('source:unrouted', 1796126400000, 0, 'accepted', 1);
INSERT INTO hookwell.counters VALUES ('tenant:batched', 1796126400000, 6, 'duration:10', 1);
INSERT INTO hookwell.counters VALUES ('tenant:batched', 1796126400000, 6, 'duration_ms', 0);
INSERT INTO hookwell.counters VALUES ('tenant:batched', 1796126400000, 6, 'failed_attempts', 1);
INSERT INTO hookwell.counters VALUES ('tenant:batched', 1796126400000, 6, 'failed_first', 2);
INSERT INTO hookwell.counters VALUES ('tenant:failed', 1796126400000, 3, 'duration:10', 1);
INSERT INTO hookwell.counters VALUES ('tenant:failed', 1796126400000, 3, 'duration_ms', 1);
INSERT INTO hookwell.counters VALUES ('tenant:failed', 1796126400000, 3, 'failed', 1);
INSERT INTO hookwell.counters VALUES ('tenant:failed', 1796126400000, 3, 'failed_attempts', 1);
INSERT INTO hookwell.counters VALUES ('tenant:failed', 1796126400000, 3, 'failed_first', 1);
INSERT INTO hookwell.counters VALUES ('tenant:gone', 1796126400000, 4, 'disabled', 1);
INSERT INTO hookwell.counters VALUES ('tenant:gone', 1796126400000, 4, 'duration:10', 1);
INSERT INTO hookwell.counters VALUES ('tenant:gone', 1796126400000, 4, 'duration_ms', 1);
INSERT INTO hookwell.counters VALUES ('tenant:gone', 1796126400000, 4, 'failed', 1);
INSERT INTO hookwell.counters VALUES ('tenant:gone', 1796126400000, 4, 'failed_attempts', 1);
INSERT INTO hookwell.counters VALUES ('tenant:gone', 1796126400000, 4, 'failed_first', 1);
INSERT INTO hookwell.counters VALUES ('tenant:ordered', 1796126400000, 5, 'duration:10', 1);
INSERT INTO hookwell.counters VALUES ('tenant:ordered', 1796126400000, 5, 'duration_ms', 1);
INSERT INTO hookwell.counters VALUES ('tenant:ordered', 1796126400000, 5, 'failed_attempts', 1);
INSERT INTO hookwell.counters VALUES ('tenant:ordered', 1796126400000, 5, 'failed_first', 1);
INSERT INTO hookwell.counters VALUES ('tenant:succeeded', 1796126400000, 1, 'duration:10', 1);
INSERT INTO hookwell.counters VALUES ('tenant:succeeded', 1796126400000, 1, 'duration_ms', 2);
INSERT INTO hookwell.counters VALUES ('tenant:succeeded', 1796126400000, 1, 'succeeded:1', 1);
INSERT INTO hookwell.counters VALUES ('tenant:waiting', 1796126400000, 2, 'duration:10', 1);
INSERT INTO hookwell.counters VALUES ('tenant:waiting', 1796126400000, 2, 'duration_ms', 1);
INSERT INTO hookwell.counters VALUES ('tenant:waiting', 1796126400000, 2, 'failed_attempts', 1);
INSERT INTO hookwell.counters VALUES ('tenant:waiting', 1796126400000, 2, 'failed_first', 1);
-- Data for Name: endpoints; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (1, 'ep_01a23179de00592c46fc543f49e8a5b8', 'tenant:succeeded', 'url', NULL, NULL, 0, '{"url":"https://customer.example/succeeded"}', '670fcb94f232daa3.3ZI8v0lp480kY4wqRC2ZPXYPN6TRzbaOGRAX4z81ZUEvVwvPHo7im/1c0UG4NTUuOlw/+wa0/dFpbUW9aibLrbxcuWk6XLmKduO1UA==', 1, 0, 1796126400000, NULL, NULL, NULL, 0, NULL, 0, NULL, 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (2, 'ep_01a23179de00592c46fd511267dbe2bd', 'tenant:waiting', 'url', NULL, NULL, 0, '{"url":"https://customer.example/waiting"}', '670fcb94f232daa3.CRYKKgiTGI7bWJJggkc7eg3J+194gNzhYpytb7vLp4WuaH8rEYM4TOIm4oNWGiwpCYpy+aolMIinX6/gvw6x2+7lw2QBb7FwfkidbQ==', 1, 0, 1796126400000, NULL, NULL, NULL, 0, 1796126400000, 0, '{"at":"2026-12-01T12:00:00.000Z","error":"http_status","statusCode":503,"response":"answer"}', 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (3, 'ep_01a23179de00592c46feedbdedde7b9f', 'tenant:failed', 'url', NULL, NULL, 0, '{"url":"https://customer.example/failed"}', '670fcb94f232daa3.49G3+sMiXFgZQcj4JY2JTGgSnlBg5uSsBhVN1jnbqhhdNbGlgMHWb3ZWP/3fKG/c+aAuundc2PiQ0FYcghEynk+zvlKrfj0+HcPfZA==', 1, 0, 1796126400000, NULL, NULL, NULL, 1, 1796126400000, 0, '{"at":"2026-12-01T12:00:00.000Z","error":"http_status","statusCode":400,"response":"answer"}', 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (4, 'ep_01a23179de00592c46ff841f2b198a3b', 'tenant:gone', 'url', NULL, NULL, 0, '{"url":"https://customer.example/gone"}', '670fcb94f232daa3.FXldDvzi4BbAsAueRJIkkK3sUu6HfJ49CMAiy/0v7yOhfjyOAXHuuLeT5tpn+W9DSZbMUD3rYqLVtccUEbgUJNdrlBnFKqoWTQTs3w==', 2, 0, 1796126400000, 1796126400000, 'gone', NULL, 1, 1796126400000, 0, '{"at":"2026-12-01T12:00:00.000Z","error":"http_status","statusCode":410,"response":"answer"}', 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (5, 'ep_01a23179de00592c4700018a4922ab15', 'tenant:ordered', 'url', NULL, NULL, 1, '{"url":"https://customer.example/ordered"}', '670fcb94f232daa3.S4sT1ocvnaHy6oCqH6/FkMT/HjFF5x32rB1eqMnGkLW77ynfumFjwEYBX2OUDtOfzTP+jcpM2cxN35bY7+bizu3Ol4KKuNkrPXAuDQ==', 1, 0, 1796126400000, NULL, NULL, NULL, 0, 1796126400000, 0, '{"at":"2026-12-01T12:00:00.000Z","error":"http_status","statusCode":503,"response":"answer"}', 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (7, 'ep_01a23179de00592c470da810db346265', 'source:handled', 'handler', 'billing', NULL, 0, '{}', NULL, 1, 1, 1796126400000, NULL, NULL, NULL, 0, 1796126400000, 0, '{"at":"2026-12-01T12:00:00.000Z","error":"handler_error","statusCode":null,"response":"Not yet"}', 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (6, 'ep_01a23179de00592c4701ac2363e1302a', 'tenant:batched', 'url', NULL, NULL, 0, '{"batch":{"size":2,"wait":3600000},"url":"https://customer.example/batched"}', '670fcb94f232daa3.grgYBD4PoGDxluUEaFxmKcXSqXRUD6lYG1Ilzs7Yh83EB0K8VhHcMQqcmG/bB0BSxzlozNQGyAVa4uh7tumP3QxaQ9rO12yqqWeTwQ==', 1, 0, 1796126400000, NULL, NULL, NULL, 0, 1796126400000, 0, '{"at":"2026-12-01T12:00:00.000Z","error":"http_status","statusCode":503,"response":"answer"}', 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (9, 'ep_01a23179e1e8592c4713ae119338e162', 'tenant:ready', 'url', NULL, NULL, 0, '{"url":"https://user:***@customer.example/ready","headerNames":["X-Team"]}', '670fcb94f232daa3.RmuUsWQfvyzOEDyXBRbVVJ4qBMLpf9rjOzh4EwBWPp+MVWDvN34k+jvSrlQr88AQkU65giJx3lCrw7WCPCyuqRuaLLAeneddHEnIbrpGl8hMbI8vaKUuaHrPTHD3VSHhFka0UjtGWd8ibucihlHu2Tyo+f8RaU/gsD2LFPkeTT8uqPhN7ySkvayPOuklSjMWR6ZOw6Qx62ld4OZ1QhYbTBPQ3l7mybF2z/9wEG2OXA1ewhrjeLay/vNMEvU9sclZJYpIa/pQmOJBwTu6oveYIxw1gvh8', 2, 0, 1796126401000, NULL, NULL, NULL, 0, NULL, 0, NULL, 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (8, 'ep_01a23179e1e8592c4712ce48bda095e4', 'tenant:deleted', 'url', NULL, NULL, 0, '{"url":"https://customer.example/deleted"}', NULL, 2, 0, 1796126401000, NULL, NULL, 1796126401000, 0, NULL, 0, NULL, 0);
INSERT INTO hookwell.endpoints OVERRIDING SYSTEM VALUE VALUES (10, 'ep_01a23179e1e8592c47144d5c150b222f', 'tenant:leased', 'url', NULL, NULL, 0, '{"rateLimit":10,"url":"https://customer.example/leased"}', '670fcb94f232daa3.3+HzjMWauqsTqRmhvalHBhsC4Nkp6ZJVF8JcBIhJT1Sugyv2sJJZYYma71Vf8nEV6jfB33kbttG0iLnoneomJrfaP0dl1lyHDcHZ7A==', 1, 0, 1796126401000, NULL, NULL, NULL, 0, NULL, 0, NULL, 1796126401100);
-- Data for Name: event_types; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.event_types VALUES ('order.paid', 'An order was paid.', '{"order":1}');
-- Data for Name: events; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c47022944892d4e26', 'tenant:succeeded', 'order.paid', 'succeeded-1', NULL, 1796126400000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739646530303539326334373032323934343839326434653236222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b226b6579223a227375636365656465642d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c4703d162c0875f08', 'tenant:waiting', 'order.paid', 'waiting-1', NULL, 1796126400000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739646530303539326334373033643136326330383735663038222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b226b6579223a2277616974696e672d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c4704a2f82b0d7fc8', 'tenant:failed', 'order.paid', 'failed-1', NULL, 1796126400000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739646530303539326334373034613266383262306437666338222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b226b6579223a226661696c65642d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c4705ac7ff04a5d26', 'tenant:gone', 'order.paid', 'gone-1', NULL, 1796126400000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739646530303539326334373035616337666630346135643236222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b226b6579223a22676f6e652d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c4706c773a641787d', 'tenant:ordered', 'order.paid', 'ordered-1', NULL, 1796126400000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739646530303539326334373036633737336136343137383764222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b226b6579223a226f7264657265642d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c470772f68f1be6b5', 'tenant:batched', 'order.paid', 'batched-1', NULL, 1796126400000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739646530303539326334373037373266363866316265366235222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b226b6579223a22626174636865642d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c47081b40056f01c6', 'tenant:ordered', 'order.paid', 'ordered-2', NULL, 1796126400000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739646530303539326334373038316234303035366630316336222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b226b6579223a226f7264657265642d32222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c47092d8c3c9d08d3', 'tenant:batched', 'order.paid', 'batched-2', NULL, 1796126400000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739646530303539326334373039326438633363396430386433222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b226b6579223a22626174636865642d32222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c470a1f793b7400a3', 'source:handled', 'invoice.paid', 'returns', NULL, NULL, 'text/plain;charset=UTF-8', NULL, NULL, NULL, '753', '\x7b226964223a2272657475726e73222c2274797065223a22696e766f6963652e70616964227d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c470bb3b79580630f', 'source:handled', 'invoice.paid', 'throws', NULL, NULL, 'text/plain;charset=UTF-8', NULL, NULL, NULL, '754', '\x7b226964223a227468726f7773222c2274797065223a22696e766f6963652e70616964227d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c470cbddab6ef7e77', 'source:unrouted', 'invoice.paid', 'early', NULL, NULL, 'text/plain;charset=UTF-8', NULL, NULL, NULL, '756', '\x7b226964223a226561726c79222c2274797065223a22696e766f6963652e70616964227d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c470f598b89e01c17', 'source:system', 'delivery.failed', NULL, 'ep_01a23179de00592c46feedbdedde7b9f', 1796126400000, 'application/json', NULL, 114, NULL, '760', '\x7b226964223a226576745f3031613233313739646530303539326334373066353938623839653031633137222c2274797065223a2264656c69766572792e6661696c6564222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b22656e64706f696e744964223a2265705f3031613233313739646530303539326334366665656462646564646537623966222c2274656e616e74223a226661696c6564222c22736f75726365223a6e756c6c2c2264656c69766572794964223a22646c765f303161323331373964653030353932633437303461326638326230643766633833222c226576656e744964223a226576745f3031613233313739646530303539326334373034613266383262306437666338222c226661696c6564526561736f6e223a2272656a6563746564222c22617474656d707473223a312c226c6173744572726f72223a7b226174223a22323032362d31322d30315431323a30303a30302e3030305a222c226572726f72223a22687474705f737461747573222c22737461747573436f6465223a3430302c22726573706f6e7365223a22616e73776572227d7d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c4710b7555f7662da', 'source:system', 'delivery.failed', NULL, 'ep_01a23179de00592c46ff841f2b198a3b', 1796126400000, 'application/json', NULL, 114, NULL, '760', '\x7b226964223a226576745f3031613233313739646530303539326334373130623735353566373636326461222c2274797065223a2264656c69766572792e6661696c6564222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b22656e64706f696e744964223a2265705f3031613233313739646530303539326334366666383431663262313938613362222c2274656e616e74223a22676f6e65222c22736f75726365223a6e756c6c2c2264656c69766572794964223a22646c765f303161323331373964653030353932633437303561633766663034613564323634222c226576656e744964223a226576745f3031613233313739646530303539326334373035616337666630346135643236222c226661696c6564526561736f6e223a2272656a6563746564222c22617474656d707473223a312c226c6173744572726f72223a7b226174223a22323032362d31322d30315431323a30303a30302e3030305a222c226572726f72223a22687474705f737461747573222c22737461747573436f6465223a3431302c22726573706f6e7365223a22616e73776572227d7d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179de00592c47110c350a112a9c', 'source:system', 'endpoint.disabled', NULL, 'ep_01a23179de00592c46ff841f2b198a3b', 1796126400000, 'application/json', NULL, 116, NULL, '760', '\x7b226964223a226576745f3031613233313739646530303539326334373131306333353061313132613963222c2274797065223a22656e64706f696e742e64697361626c6564222c2263726561746564223a22323032362d31322d30315431323a30303a30302e3030305a222c2264617461223a7b22656e64706f696e744964223a2265705f3031613233313739646530303539326334366666383431663262313938613362222c2274656e616e74223a22676f6e65222c22736f75726365223a6e756c6c2c22726561736f6e223a22676f6e65222c2264697361626c65644174223a22323032362d31322d30315431323a30303a30302e3030305a222c226661696c696e6753696e6365223a22323032362d31322d30315431323a30303a30302e3030305a222c226c6173744572726f72223a7b226174223a22323032362d31322d30315431323a30303a30302e3030305a222c226572726f72223a22687474705f737461747573222c22737461747573436f6465223a3431302c22726573706f6e7365223a22616e73776572227d7d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179e1e8592c4715226299fb3703', 'tenant:deleted', 'order.paid', 'deleted-1', NULL, 1796126401000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739653165383539326334373135323236323939666233373033222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30312e3030305a222c2264617461223a7b226b6579223a2264656c657465642d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179e1e8592c4716ff37202e6a35', 'tenant:ready', 'order.paid', 'ready-1', NULL, 1796126401000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739653165383539326334373136666633373230326536613335222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30312e3030305a222c2264617461223a7b226b6579223a2272656164792d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179e1e8592c47176c0c5d2ec4cb', 'tenant:leased', 'order.paid', 'leased-1', NULL, 1796126401000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739653165383539326334373137366330633564326563346362222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30312e3030305a222c2264617461223a7b226b6579223a226c65617365642d31222c22626967223a393030373139393235343734303939337d7d');
INSERT INTO hookwell.events VALUES ('evt_01a23179e1e8592c4718aade02a5cdb2', 'tenant:gone', 'order.paid', 'gone-2', NULL, 1796126401000, 'application/json', NULL, 109, NULL, NULL, '\x7b226964223a226576745f3031613233313739653165383539326334373138616164653032613563646232222c2274797065223a226f726465722e70616964222c2263726561746564223a22323032362d31322d30315431323a30303a30312e3030305a222c2264617461223a7b226b6579223a22676f6e652d32222c22626967223a393030373139393235343734303939337d7d');
-- Data for Name: finished; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.finished VALUES (3, 3, 1796126400000, 1, 'evt_01a23179de00592c4704a2f82b0d7fc8', 'rejected', NULL);
INSERT INTO hookwell.finished VALUES (4, 4, 1796126400000, 1, 'evt_01a23179de00592c4705ac7ff04a5d26', 'rejected', NULL);
INSERT INTO hookwell.finished VALUES (7, 9, 1796126400000, 1, 'evt_01a23179de00592c470a1f793b7400a3', NULL, NULL);
INSERT INTO hookwell.finished VALUES (1, 1, 1796126400000, 1, 'evt_01a23179de00592c47022944892d4e26', NULL, NULL);
INSERT INTO hookwell.finished VALUES (8, 11, 1796126401000, 0, 'evt_01a23179e1e8592c4715226299fb3703', 'endpoint_deleted', NULL);
-- Data for Name: meta; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.meta VALUES ('key_id', '670fcb94f232daa3');
INSERT INTO hookwell.meta VALUES ('publish_settings', '{"maxPayloadBytes":262144}');
-- Data for Name: migrations; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.migrations VALUES (1, 0);
-- Data for Name: portal_tokens; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.portal_tokens VALUES ('9e44b6f87e8b53a61b11d3ced6e46cb8401939b990dc0fae29bed6c281f1132b', 'tenant:succeeded', 0, 1798718400000);
-- Data for Name: queue; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.queue VALUES (7, 5, 1796126400000, 1796126400000, 0, 0, 0, 0, 'evt_01a23179de00592c47081b40056f01c6', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO hookwell.queue VALUES (2, 2, 1796126400000, 1796126462784, 1, 1, 2, 0, 'evt_01a23179de00592c4703d162c0875f08', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO hookwell.queue VALUES (5, 5, 1796126400000, 1796126462536, 1, 1, 2, 0, 'evt_01a23179de00592c4706c773a641787d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO hookwell.queue VALUES (10, 7, 1796126400000, 1796126405312, 1, 1, 2, 0, 'evt_01a23179de00592c470bb3b79580630f', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO hookwell.queue VALUES (6, 6, 1796126400000, 1796126460510, 1, 1, 2, 0, 'evt_01a23179de00592c470772f68f1be6b5', NULL, 'bat_01a23179de00592c470e8643fea0d387', NULL, NULL, NULL, NULL);
INSERT INTO hookwell.queue VALUES (8, 6, 1796126400000, 1796126460510, 1, 1, 3, 0, 'evt_01a23179de00592c47092d8c3c9d08d3', NULL, 'bat_01a23179de00592c470e8643fea0d387', NULL, NULL, NULL, NULL);
INSERT INTO hookwell.queue VALUES (12, 9, 1796126401000, 1796126401000, 0, 0, 0, 0, 'evt_01a23179e1e8592c4716ff37202e6a35', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO hookwell.queue VALUES (14, 4, 1796126401000, 1796126401000, 0, 0, 0, 0, 'evt_01a23179e1e8592c4718aade02a5cdb2', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO hookwell.queue VALUES (13, 10, 1796126401000, 1796126401000, 0, 0, 1, 0, 'evt_01a23179e1e8592c47176c0c5d2ec4cb', NULL, NULL, 1, 1, 1796126401000, 1796126421000);
-- Data for Name: sources; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.sources VALUES ('source:system', '{}', NULL, 0, NULL);
INSERT INTO hookwell.sources VALUES ('source:handled', '{"provider":"stripe","dedupe":true}', '670fcb94f232daa3.lONio1fZYVGSHNZrjQ1PfDFeuVFQ032yGT2M+amZEZknea9l0sZVxVJkopwWuS+5dnJbwVuYMsc=', 1796126400000, NULL);
INSERT INTO hookwell.sources VALUES ('source:unrouted', '{"provider":"stripe","dedupe":true}', '670fcb94f232daa3.GGq2oSvLfxB73cT90d3E2eY4LRIcNvIRBBnh0d8op5cvunRH9g/p/ciBFlK8LHQ62QZotEK/VnY=', 1796126400000, NULL);
-- Data for Name: unrouted; Type: TABLE DATA; Schema: hookwell; Owner: -
INSERT INTO hookwell.unrouted VALUES ('source:unrouted', 'evt_01a23179de00592c470cbddab6ef7e77');
INSERT INTO hookwell.unrouted VALUES ('source:system', 'evt_01a23179de00592c470f598b89e01c17');
INSERT INTO hookwell.unrouted VALUES ('source:system', 'evt_01a23179de00592c4710b7555f7662da');
INSERT INTO hookwell.unrouted VALUES ('source:system', 'evt_01a23179de00592c47110c350a112a9c');
-- Name: endpoints_seq_seq; Type: SEQUENCE SET; Schema: hookwell; Owner: -
SELECT pg_catalog.setval('hookwell.endpoints_seq_seq', 10, true);
-- Name: queue_position_seq; Type: SEQUENCE SET; Schema: hookwell; Owner: -
SELECT pg_catalog.setval('hookwell.queue_position_seq', 14, true);
-- Name: attempts attempts_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (event_id, endpoint, number);
-- Name: counters counters_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (owner, bucket, endpoint, name);
-- Name: endpoints endpoints_id_key; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.endpoints
    ADD CONSTRAINT endpoints_id_key UNIQUE (id);
-- Name: endpoints endpoints_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (seq);
-- Name: event_types event_types_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.event_types
    ADD CONSTRAINT event_types_pkey PRIMARY KEY (name);
-- Name: events events_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
-- Name: finished finished_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.finished
    ADD CONSTRAINT finished_pkey PRIMARY KEY (event_id, endpoint);
-- Name: meta meta_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (name);
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
-- Name: portal_tokens portal_tokens_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.portal_tokens
    ADD CONSTRAINT portal_tokens_pkey PRIMARY KEY (hash);
-- Name: queue queue_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (event_id, endpoint);
-- Name: sources sources_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (owner);
-- Name: unrouted unrouted_pkey; Type: CONSTRAINT; Schema: hookwell; Owner: -
ALTER TABLE ONLY hookwell.unrouted
    ADD CONSTRAINT unrouted_pkey PRIMARY KEY (owner, event_id);
-- Name: counters_by_bucket; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX counters_by_bucket ON hookwell.counters USING btree (bucket);
-- Name: endpoints_by_key; Type: INDEX; Schema: hookwell; Owner: -
CREATE UNIQUE INDEX endpoints_by_key ON hookwell.endpoints USING btree (owner, kind, key) WHERE (deleted_at IS NULL);
-- Name: endpoints_by_owner; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX endpoints_by_owner ON hookwell.endpoints USING btree (owner, id);
-- Name: events_by_commit; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX events_by_commit ON hookwell.events USING btree (owner, xid) WHERE (xid IS NOT NULL);
-- Name: events_by_key; Type: INDEX; Schema: hookwell; Owner: -
CREATE UNIQUE INDEX events_by_key ON hookwell.events USING btree (key, owner) WHERE (key IS NOT NULL);
-- Name: events_by_owner; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX events_by_owner ON hookwell.events USING btree (owner, id);
-- Name: events_by_subject; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX events_by_subject ON hookwell.events USING btree (subject, id) WHERE (subject IS NOT NULL);
-- Name: events_by_type; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX events_by_type ON hookwell.events USING btree (type, id);
-- Name: failed; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX failed ON hookwell.finished USING btree (event_id, endpoint) WHERE (failed_reason IS NOT NULL);
-- Name: failed_by_endpoint; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX failed_by_endpoint ON hookwell.finished USING btree (endpoint, event_id) WHERE (failed_reason IS NOT NULL);
-- Name: finished_by_endpoint; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX finished_by_endpoint ON hookwell.finished USING btree (endpoint, event_id);
-- Name: queue_by_batch; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX queue_by_batch ON hookwell.queue USING btree (batch_id) WHERE (batch_id IS NOT NULL);
-- Name: queue_by_due_time; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX queue_by_due_time ON hookwell.queue USING btree (due_at) WHERE ((state + 0) = 2);
-- Name: queue_by_turn; Type: INDEX; Schema: hookwell; Owner: -
CREATE INDEX queue_by_turn ON hookwell.queue USING btree (state, endpoint, "position") WHERE (state >= 0);
-- Name: FUNCTION publish(tenant text, type text, data json, key text, options json); Type: ACL; Schema: hookwell; Owner: -
REVOKE ALL ON FUNCTION hookwell.publish(tenant text, type text, data json, key text, options json) FROM PUBLIC;
-- PostgreSQL database dump complete
