export const publish = String.raw`
create function hookwell.checked_line(field text, value text, trimmed boolean) returns text
language plpgsql immutable as $$
declare
  -- The characters that JavaScript's trim() removes.
  spaces constant text := '[ \t\n\v\f\r\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+';
  line text := case when trimmed then regexp_replace(value, '^' || spaces || '|' || spaces || '$', '', 'g') else value end;
begin
  if length(line) not between 1 and 256 or line ~ '[\u0001-\u001f\u007f-\u009f]' then
    raise invalid_parameter_value using message = field || ': must be 1 to 256 characters on one line';
  end if;
  return line;
end $$;

create function hookwell.publish(tenant text, type text, data json, key text default null, options json default null)
returns text language plpgsql as $$
declare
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
  occurred_at bigint := moment;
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
    when btrim(given ->> 'contentType') !~ '^[!-~]+/[ -~]+$' then 'contentType: must be a media type'
    when given ? 'body' and given ? 'apiVersion' then 'apiVersion: belongs in the envelope, and body has none'
    when btrim(given ->> 'occurredAt') !~* '^\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d(\.\d+)?(z|[+-]\d\d:\d\d)$'
      then 'occurredAt: must be an RFC 3339 time with a zone, such as 2026-03-01T12:00:00Z'
    else (
      select name || case when jsonb_typeof(value) = 'string' then ': is not a known field' else ': must be a string' end
      from jsonb_each(given) as field (name, value)
      where name not in ('subject', 'occurredAt', 'apiVersion', 'body', 'contentType') or jsonb_typeof(value) <> 'string'
      limit 1)
  end;
  if problem is not null then
    raise invalid_parameter_value using message = problem;
  end if;
  if octet_length(convert_to(payload, 'UTF8')) > max_bytes then
    raise program_limit_exceeded using message = format('The payload is over the limit of %s bytes', max_bytes);
  end if;

  type := hookwell.checked_line('type', type, true);
  if given ? 'occurredAt' then
    occurred_at := floor(extract(epoch from (given ->> 'occurredAt')::timestamptz) * 1000);
  end if;
  if data is not null then
    head := format('{"id":"%s","type":%s,"created":"%s",%s"data":', id, to_json(type),
      to_char(to_timestamp(occurred_at / 1000.0) at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
      '"api_version":' || to_json(hookwell.checked_line('apiVersion', api_version, true)) || ',');
  end if;
  body := convert_to(coalesce(head || payload || '}', payload), 'UTF8');

  return coalesce(hookwell.insert_events(json_build_array(json_build_object(
    'id', id,
    'owner', 'tenant:' || hookwell.checked_line('tenant', tenant, true),
    'type', type,
    'key', hookwell.checked_line('key', key, false),
    'subject', hookwell.checked_line('subject', given ->> 'subject', true),
    'occurredAt', occurred_at,
    'contentType', coalesce(hookwell.checked_line('contentType', given ->> 'contentType', true), 'application/json'),
    'dataOffset', octet_length(convert_to(head, 'UTF8')),
    'start', 0,
    'length', octet_length(body)
  )), body, null, null) -> 'duplicates' ->> id, id);
end $$;
`
