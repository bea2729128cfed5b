package io.rookery.replication.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.runtime.Environment;
import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Simulation;
import org.junit.jupiter.api.Test;

class FetchSessionCacheTest {
    private final Simulation simulation = new Simulation(1);
    private final FetchSessionCache sessions = new FetchSessionCache(
            FetchLimits.builder()
                    .maxResponseBytes(10)
                    .maxSessions(10)
                    .rackAware(false)
                    .build(),
            new RateLimit(simulation),
            new Environment(simulation, simulation.newScheduler(), simulation.random()));

    @Test
    void onlyThePrincipalThatOpenedASessionMayUseOrCloseIt() {
        FetchSession session = sessions.open(by("ann")).orElseThrow();

        assertThatThrownBy(() -> sessions.resume(session.id(), 1, by("eve"))).isInstanceOf(ApiException.class);
        sessions.closeFor(by("eve"), session.id());
        assertThat(sessions.resume(session.id(), 1, by("ann"))).isSameAs(session);
    }

    private static FetchParams by(String user) {
        return FetchParams.of(
                FetchRequest.DEFAULT, 12, new FetchOrigin(Principal.user(user), FetchOrigin.ALL_TOPICS), 1000);
    }
}
