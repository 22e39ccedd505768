export const receiving = `
-- The provider that an account's secrets were given for. They verify nothing under another.
alter table hookwell_accounts add column provider text not null default '';
update hookwell_accounts set provider = coalesce(
  (select settings ->> 'provider' from hookwell_sources where owner = hookwell_accounts.owner), '');

-- Twilio's detailed types are not a setting in this format, and a source with the field
-- could not be edited.
update hookwell_sources
set settings = replace(replace(settings, ',"detailedTypes":true', ''), ',"detailedTypes":false', '');

-- account is empty for the source's own URL.
create table hookwell_verification_tokens (
  owner text not null,
  account text not null,
  encrypted text not null,
  received_at integer not null,
  primary key (owner, account)
) strict;

create table hookwell_nonces (
  hash text primary key,
  key_hash text not null,
  body_hash text not null,
  expires_at integer not null
) strict, without rowid;
create index hookwell_nonces_by_expiry on hookwell_nonces (expires_at);
`
