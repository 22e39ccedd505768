import { send } from '../api/client.js'
import { useChange } from '../api/queries.js'
import type { Delivery } from '../api/types.js'
import { useSession } from '../session/session.js'
import { Button, type ButtonProps } from '../ui/button.js'
import { announce, announceError } from '../ui/toast.js'

export function RedeliverButton({ delivery, kind }: { delivery: Delivery; kind: ButtonProps['kind'] }) {
  const redeliver = useChange(async () => {
    const { status } = await send<Delivery>('POST', `/v1/deliveries/${delivery.id}/redeliver`)
    announce(
      status === 'held' ? 'Queued. It will be sent when its endpoint is enabled.' : 'Queued to be sent now.',
    )
  })
  if (!useSession().canWrite || delivery.status === 'held' || delivery.failedReason === 'endpoint_deleted')
    return null
  return (
    <Button
      kind={kind}
      icon="redo"
      busy={redeliver.isPending}
      onClick={() => redeliver.mutate(undefined, { onError: announceError })}
    >
      {delivery.status === 'pending' ? 'Retry now' : 'Redeliver'}
    </Button>
  )
}
