import { Link } from 'wouter'
import { send } from '../api/client.js'
import { useChange } from '../api/queries.js'
import { useSession } from '../session/session.js'
import { Banner } from '../ui/banner.js'
import { Button } from '../ui/button.js'
import { Card } from '../ui/card.js'
import { CodeBlock } from '../ui/code-block.js'
import { CopyButton } from '../ui/copy.js'
import { Page } from '../ui/page.js'
import { SendStep } from './send-step.js'

function ReceiveStep() {
  const { canWrite } = useSession()
  const { mutate, data, error, isPending } = useChange(() =>
    send<{ id: string }>('POST', '/internal/sample-request'),
  )
  return (
    <Card title="2. Receive a webhook" padded>
      <p>
        This adds the source <code>hookwell-sample</code>, and feeds it a <code>push</code> signed as GitHub
        would sign it. It is verified and stored like a real one.
      </p>
      <div className="actions">
        <Button kind="primary" icon="inbox" busy={isPending} disabled={!canWrite} onClick={() => mutate()}>
          Receive a sample request
        </Button>
      </div>
      {error && <Banner tone="bad" title={error.message} urgent />}
      {data && (
        <Banner
          tone="good"
          title="Verified and stored"
          urgent
          actions={
            <Link className="button" href={`/events/${data.id}`}>
              See the event
            </Link>
          }
        />
      )}
    </Card>
  )
}

export function StartPage() {
  const { baseUrl, canWrite } = useSession()
  const command = [
    `curl ${baseUrl}/v1/events`,
    '-H "Authorization: Bearer $HOOKWELL_API_KEY"',
    `-d '{"tenant":"acme","type":"order.paid","data":{"order":8841}}'`,
  ].join(' \\\n  ')
  return (
    <div className="narrow stack">
      <Page
        title="Get started"
        lead="Hookwell sends webhooks to your customers, and receives them from your providers."
      >
        {!canWrite && (
          <Banner tone="neutral" title="These steps need the API key. You are signed in with the read key." />
        )}
        <SendStep />
        <ReceiveStep />
        <Card title="3. Make it yours" actions={<CopyButton text={command} what="the command" />} padded>
          <p>
            <Link href="/sources">Add a source</Link> for a real provider, or{' '}
            <Link href="/endpoints">an endpoint</Link> for a customer. Then publish from your own code:
          </p>
          <CodeBlock text={command} label="Command" raw />
        </Card>
      </Page>
    </div>
  )
}
