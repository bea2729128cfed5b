package io.rookery.security.quota;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.registry.configs.QuotaEntity;
import io.rookery.registry.configs.QuotaEntity.Name;
import io.rookery.registry.configs.QuotaStore;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClientLimitsTest {
    private final Simulation simulation = new Simulation(1);
    private final QuotaUsages ledger = new QuotaUsages(new QuotaWindows(11, 1000), simulation);

    @Test
    void theMostParticularQuotaHoldsAndDecidesWhoSharesIt() {
        Name bob = Name.of("bob");
        Name app = Name.of("app");
        List<QuotaEntity> leastFirst = List.of(
                new QuotaEntity(Name.NONE, Name.DEFAULT),
                new QuotaEntity(Name.NONE, app),
                new QuotaEntity(Name.DEFAULT, Name.NONE),
                new QuotaEntity(Name.DEFAULT, Name.DEFAULT),
                new QuotaEntity(Name.DEFAULT, app),
                new QuotaEntity(bob, Name.NONE),
                new QuotaEntity(bob, Name.DEFAULT),
                new QuotaEntity(bob, app));
        Map<QuotaEntity, Map<String, Double>> stored = new HashMap<>();
        List<String> found = new ArrayList<>();
        for (QuotaEntity entity : leastFirst) {
            stored.put(entity, Map.of(QuotaStore.PRODUCE_RATE, stored.size() + 1.0));
            QuotaLimit limit = ClientLimits.of(stored, "bob", "app").produce();
            found.add((int) limit.perSecond() + limit.account().user() + ":"
                    + limit.account().clientId());
        }

        assertThat(found)
                .containsExactly("1:app", "2:app", "3bob:", "4bob:app", "5bob:app", "6bob:", "7bob:app", "8bob:app");
        assertThat(ClientLimits.of(stored, "bob", "app").fetch()).isNull();
    }

    @Test
    void aPauseBringsTheRateDownToTheQuotaAndOldUseIsForgotten() {
        var limit = new QuotaLimit(new QuotaLimit.Account(QuotaStore.PRODUCE_RATE, "bob", ""), 100);

        assertThat(ledger.charge(limit, 1000)).isZero();
        assertThat(ledger.charge(limit, 300)).isEqualTo(3000);
        simulation.runFor(11_000);
        assertThat(ledger.charge(limit, 1000)).isZero();
    }

    @Test
    void requestTimeIsAShareOfOneThreadAndCostsAtMostAWindow() {
        var onePercent = new QuotaLimit(new QuotaLimit.Account(QuotaStore.REQUEST_PERCENTAGE, "bob", ""), 1);

        assertThat(ledger.chargeTime(onePercent, 100_000_000)).isZero();
        assertThat(ledger.chargeTime(onePercent, 2_000_000)).isEqualTo(200);
        assertThat(ledger.chargeTime(onePercent, 900_000_000)).isEqualTo(1000);
    }
}
