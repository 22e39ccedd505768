import { INDEX_PLANS } from './support.js'

export const exchange = `
-- Returns how many of the leases still held. Rows are found one by one and deleted by address, because
-- a join could be planned as a scan of the whole queue.
create function hookwell.record_successes(successes json, at_ms bigint) returns integer
language plpgsql ${INDEX_PLANS} as $$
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

-- Records successes and claims more work in one round trip. A row without an event is a note about its
-- endpoint: wait_ms is how long its rate limit holds it back, or null if the caller's settings are stale.
create function hookwell.exchange(
  me bigint, token bigint, lease_ms bigint, successes json, succeeded bigint[], wants json, slack_ms bigint, at_ms bigint
) returns table (
  endpoint bigint, wait_ms bigint, event_id text, attempts integer, tries integer, crashes smallint, batch_id text,
  type text, key text, content_type text, headers text, data_offset integer, body bytea
) language plpgsql ${INDEX_PLANS} as $$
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
`
