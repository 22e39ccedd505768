const LABELS = {
  channels: 'Channels',
  filter: 'Filter',
  transform: 'Transformation',
  'tls.ca': 'Trusted authorities',
  'tls.cert': 'Client certificate',
  'tls.key': 'Private key',
  'oauth.tokenUrl': 'Token URL',
  'oauth.clientId': 'Client id',
  'oauth.clientSecret': 'Client secret',
  'oauth.scope': 'Scope',
  'oauth.audience': 'Audience',
  'oauth.params': 'More parameters',
  oauth: 'OAuth',
}

/** Puts the labels of an endpoint's forms in place of the API's field names. */
export const ENDPOINT_WORDING: [pattern: RegExp, replacement: string][] = [
  [/when tokenUrl changes/, 'when the token URL changes'],
  [/use clientId and clientSecret/, 'use the client id and secret'],
  [
    /^A portal token needs the "auth" feature for this/,
    'Only the sender can move this endpoint to another host',
  ],
  [/^A portal token needs the "[\w-]+" feature for this/, 'Only the sender can do this'],
  [/^oauth\.params\.(.+?): /, 'Parameter $1: '],
  [/^filter\.(.+?): /, 'Filter, at $1: '],
  ...Object.entries(LABELS).map(([field, label]): [RegExp, string] => [
    new RegExp(`^${field}(\\.\\d+)?: `),
    `${label}: `,
  ]),
]
