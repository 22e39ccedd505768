import { Command } from 'commander'
import { invalidInput } from '../errors.js'
import type { SignatureFormat } from '../signatures/format.js'
import { cleanSecret } from '../signatures/keys.js'
import { parseProviderName } from '../signatures/providers/index.js'
import { parseJson } from '../signatures/request.js'
import { parseHeaders, repeated } from './inputs.js'
import { settingOption } from './setting-option.js'
import { jsonOption } from './terminal.js'

export interface SigningFlags {
  provider: string
  secret: string
  signature?: string
  header?: string[]
  json?: boolean
}

/** What `trigger` and `verify` share. */
export function signingCommand(name: string): Command {
  return new Command(name)
    .requiredOption('--provider <name>', 'such as stripe, github or standard')
    .addOption(settingOption('--secret <secret>', 'the signing secret').makeOptionMandatory())
    .option('--signature <json>', 'the format, for the hmac provider')
    .option('-H, --header <line>', 'a header, as "Name: value"; may be repeated', repeated)
    .addOption(jsonOption())
}

export function readSigningFlags(flags: SigningFlags) {
  cleanSecret(flags.secret, '--secret')
  const signature = flags.signature === undefined ? undefined : parseJson(flags.signature)
  if (flags.signature !== undefined && signature === undefined) {
    throw invalidInput('--signature', 'must be JSON such as {"header":"X-Signature"}')
  }
  return {
    provider: parseProviderName(flags.provider),
    secret: flags.secret,
    signature: signature as SignatureFormat | undefined,
    headers: parseHeaders(flags.header ?? [], '--header'),
  }
}
