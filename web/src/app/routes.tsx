import { Link, Route, Switch } from 'wouter'
import { DeadLettersPage, DeliveriesPage } from '../deliveries/deliveries-page.js'
import { DeliveryPage } from '../deliveries/delivery-page.js'
import { EndpointPage } from '../endpoints/endpoint-page.js'
import { EndpointsPage } from '../endpoints/endpoints-page.js'
import { EventPage } from '../events/event-page.js'
import { EventsPage } from '../events/events-page.js'
import { SearchPage } from '../events/search-page.js'
import { OverviewPage } from '../overview/overview-page.js'
import { isPortal } from '../session/credential.js'
import { SourcePage } from '../sources/source-page.js'
import { SourcesPage } from '../sources/sources-page.js'
import { StartPage } from '../start/start-page.js'
import { Card } from '../ui/card.js'
import { EmptyState } from '../ui/empty-state.js'
import { Page } from '../ui/page.js'

export function Routes() {
  return (
    <Switch>
      <Route path="/" component={OverviewPage} />
      <Route path="/events" component={EventsPage} />
      <Route path="/events/:id">{({ id }) => <EventPage id={id} />}</Route>
      <Route path="/search" component={SearchPage} />
      <Route path="/deliveries" component={DeliveriesPage} />
      <Route path="/deliveries/:id">{({ id }) => <DeliveryPage id={id} />}</Route>
      <Route path="/dead-letters" component={DeadLettersPage} />
      <Route path="/endpoints" component={EndpointsPage} />
      <Route path="/endpoints/:id">{({ id }) => <EndpointPage id={id} />}</Route>
      {!isPortal && (
        <>
          <Route path="/sources" component={SourcesPage} />
          <Route path="/sources/:name">{({ name }) => <SourcePage name={name} />}</Route>
          <Route path="/start" component={StartPage} />
        </>
      )}
      <Route>
        <Page title="Page not found">
          <Card>
            <EmptyState icon="search" title="There is nothing at this address">
              <Link href="/">Go to the overview</Link>
            </EmptyState>
          </Card>
        </Page>
      </Route>
    </Switch>
  )
}
