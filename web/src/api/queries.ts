import { type UseQueryOptions, useMutation, useQuery, useQueryClient } from '@tanstack/react-query'
import type { Params } from '../app/address.js'
import { read } from './client.js'
import type { Endpoint, EventType, Page } from './types.js'

export const LIVE_MS = 3000
/** For what costs the server more, or changes less. */
export const SLOW_MS = 20_000

/** Polling waits for a first answer, or each try would swap the error for a loading state. */
export const every = (ms: number) => (query: { state: { data: unknown } }) =>
  query.state.data !== undefined && ms

type Options<Result> = Omit<UseQueryOptions<Result>, 'queryKey' | 'queryFn'>

export function useApi<Result>(path: string, params: Params = {}, options: Options<Result> = {}) {
  return useQuery({ queryKey: [path, params], queryFn: () => read<Result>(path, params), ...options })
}

/** A change, after which everything on the page is read again. */
export function useChange<Result, Input = void>(change: (input: Input) => Promise<Result>) {
  const client = useQueryClient()
  return useMutation({ mutationFn: change, onSuccess: () => void client.invalidateQueries() })
}

/** Many rows name the same endpoint, so it is fresh for a while unless `options` say otherwise. */
export const useEndpoint = (id: string, options?: Options<Endpoint>) =>
  useApi<Endpoint>(
    `/v1/endpoints/${encodeURIComponent(id)}`,
    {},
    { staleTime: SLOW_MS, retryOnMount: false, ...options },
  )

export const useCatalogue = () => useApi<Page<EventType>>('/v1/event-types', { limit: '250' })
