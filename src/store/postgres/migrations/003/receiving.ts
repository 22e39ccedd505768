export const receiving = `
-- The provider that an account's secrets were given for. They verify nothing under another.
-- The settings are searched as text, because PostgreSQL cannot read JSON that holds an escaped NUL.
alter table hookwell.accounts add column provider text not null default '';
update hookwell.accounts set provider = coalesce(substring(sources.settings from '"provider":"([a-z]+)"'), '')
from hookwell.sources where sources.owner = accounts.owner;

-- Twilio's detailed types are not a setting in this format, and a source with the field
-- could not be edited.
update hookwell.sources
set settings = replace(replace(settings, ',"detailedTypes":true', ''), ',"detailedTypes":false', '');

-- account is empty for the source's own URL.
create table hookwell.verification_tokens (
  owner text collate "C" not null,
  account text collate "C" not null,
  encrypted text not null,
  received_at bigint not null,
  primary key (owner, account)
);

create table hookwell.nonces (
  hash text collate "C" primary key,
  key_hash text not null,
  body_hash text not null,
  expires_at bigint not null
);
create index nonces_by_expiry on hookwell.nonces (expires_at);
`
