import type { Migration } from '../../migration.js'

export const firstSchema: Migration = {
  breaking: false,
  sql: `
create table hookwell_meta (name text primary key, value text not null) strict, without rowid;

create table hookwell_sources (
  owner text primary key,
  settings text not null,
  sealed text,
  created_at integer not null,
  last_rejection text
) strict;
insert into hookwell_sources (owner, settings, created_at) values ('source:system', '{}', 0);

create table hookwell_endpoints (
  seq integer primary key autoincrement,
  id text not null unique,
  owner text not null,
  kind text not null,
  key text,
  types text,
  ordered integer not null,
  settings text not null,
  sealed text,
  version integer not null default 1,
  founding integer not null,
  enabled_at integer not null,
  disabled_at integer,
  disabled_reason text,
  deleted_at integer,
  failure_count integer not null default 0,
  failing_since integer,
  timing_out integer not null default 0,
  last_error text,
  next_send_at real not null default 0
) strict;
create index hookwell_endpoints_by_owner on hookwell_endpoints (owner, id);
create unique index hookwell_endpoints_by_key on hookwell_endpoints (owner, kind, key) where deleted_at is null;

-- seq follows commit order and is never reused. The body is last, so that lists need not read it.
create table hookwell_events (
  seq integer primary key autoincrement,
  id text not null unique,
  owner text not null,
  type text not null,
  key text,
  subject text,
  occurred_at integer,
  content_type text,
  headers text,
  data_offset integer,
  only_endpoint integer,
  body blob not null
) strict;
create unique index hookwell_events_by_key on hookwell_events (key, owner) where key is not null;
create index hookwell_events_by_owner on hookwell_events (owner, id);
create index hookwell_events_by_type on hookwell_events (type, id);
create index hookwell_events_by_subject on hookwell_events (subject, id) where subject is not null;

-- Events that came while their source had no endpoint.
create table hookwell_unrouted (
  owner text not null,
  event_id text not null,
  primary key (owner, event_id)
) strict, without rowid;

-- Unfinished deliveries. state: 0 ready, 1 leased, 2 waiting, 3 following a batch's leader.
create table hookwell_queue (
  position integer primary key autoincrement,
  event_id text not null,
  endpoint integer not null,
  state integer not null default 0,
  queued_at integer not null,
  due_at integer not null,
  attempts integer not null default 0,
  tries integer not null default 0,
  manual integer not null default 0,
  crashes integer,
  batch_id text,
  worker integer,
  lease integer,
  leased_at integer,
  lease_until integer,
  unique (event_id, endpoint)
) strict;
create index hookwell_queue_by_turn on hookwell_queue (state, endpoint);
create index hookwell_queue_by_due_time on hookwell_queue (due_at) where state + 0 = 2;
create index hookwell_queue_by_batch on hookwell_queue (batch_id) where batch_id is not null;

-- Finished deliveries. A null failed_reason means success.
create table hookwell_finished (
  event_id text not null,
  endpoint integer not null,
  position integer not null,
  attempts integer not null,
  failed_reason text,
  batch_id text,
  finished_at integer not null,
  primary key (event_id, endpoint)
) strict, without rowid;
create index hookwell_finished_by_endpoint on hookwell_finished (endpoint, event_id);
create index hookwell_failed on hookwell_finished (event_id, endpoint, failed_reason) where failed_reason is not null;
create index hookwell_failed_by_endpoint on hookwell_finished (endpoint, event_id, failed_reason)
  where failed_reason is not null;

create table hookwell_attempts (
  event_id text not null,
  endpoint integer not null,
  number integer not null,
  started_at integer not null,
  duration_ms integer not null,
  url text,
  status_code integer,
  error text,
  manual integer not null,
  response text not null,
  primary key (event_id, endpoint, number)
) strict, without rowid;

create table hookwell_counters (
  owner text not null,
  bucket integer not null,
  endpoint integer not null,
  name text not null,
  value integer not null,
  primary key (owner, bucket, endpoint, name)
) strict, without rowid;
create index hookwell_counters_by_bucket on hookwell_counters (bucket);

create table hookwell_event_types (name text primary key, description text, example text) strict;

create table hookwell_portal_tokens (
  hash text primary key,
  owner text not null,
  read_only integer not null,
  expires_at integer not null
) strict, without rowid;
`,
}
