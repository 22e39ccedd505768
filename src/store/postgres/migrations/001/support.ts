/**
 * A function's plans are cached, perhaps from when its tables were empty. These settings leave index
 * scans as the only cheap choice, so such a plan is still right after a burst.
 */
export const INDEX_PLANS = `set enable_seqscan = off set enable_bitmapscan = off set jit = off
set plan_cache_mode = force_generic_plan`

export const support = `
create function hookwell.now_ms() returns bigint language sql volatile
as $$ select floor(extract(epoch from clock_timestamp()) * 1000)::bigint $$;

-- For transactions of Hookwell's own, whose commit must be synced whatever the server's default is.
create function hookwell.own_transaction(lock_wait text) returns void language plpgsql as $$
begin
  perform set_config('lock_timeout', lock_wait, true);
  if current_setting('synchronous_commit') = 'off' then
    perform set_config('synchronous_commit', 'on', true);
  end if;
end $$;
`
