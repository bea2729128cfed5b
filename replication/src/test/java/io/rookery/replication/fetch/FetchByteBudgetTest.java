package io.rookery.replication.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Simulation;
import org.junit.jupiter.api.Test;

class FetchByteBudgetTest {
    private final Simulation simulation = new Simulation(1);
    private final RateLimit limit = new RateLimit(simulation);
    private final FetchByteBudget budget = new FetchByteBudget(limit);

    @Test
    void whatAResponseDoesNotUseIsLeftForTheNext() {
        accrue100Bytes();

        assertThat(budget.left()).isEqualTo(100);
        budget.use(30);
        assertThat(budget.settle()).isTrue();

        assertThat(budget.left()).isEqualTo(70);
        assertThat(budget.settle()).isFalse();
    }

    @Test
    void aBatchLargerThanTheBudgetIsPaidOffByWaiting() {
        accrue100Bytes();

        assertThat(budget.left()).isEqualTo(100);
        budget.use(600);
        assertThat(budget.left()).isZero();
        budget.settle();

        assertThat(budget.waitMillis()).isGreaterThanOrEqualTo(500);
    }

    private void accrue100Bytes() {
        limit.set(1000);
        simulation.runFor(100);
    }
}
