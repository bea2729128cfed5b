package io.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

class RookeryExtensionTest {
    @Nested
    @ExtendWith(RookeryExtension.class)
    class OnAClass {
        private static RookeryCluster shared;

        @BeforeAll
        static void remember(RookeryCluster cluster) {
            shared = cluster;
        }

        @Test
        void injectsTheAddress(@BootstrapServers String servers) throws Exception {
            assertThat(servers).isEqualTo(shared.bootstrapServers());
            assertThat(new Clients(servers).produce("made-on-first-use", "first"))
                    .isZero();
        }

        @Nested
        class Inside {
            @RepeatedTest(2)
            void sharesTheCluster(RookeryCluster cluster) throws Exception {
                assertThat(cluster).isSameAs(shared);
                assertThat(new Clients(cluster.bootstrapServers()).produce("inside", "value"))
                        .isNotNegative();
            }
        }
    }

    @Nested
    class InAnInstanceField {
        private static final List<RookeryCluster> USED = new ArrayList<>();

        @RegisterExtension
        final RookeryExtension rookery =
                new RookeryExtension(RookeryCluster.builder().topic("orders", 1));

        @RepeatedTest(2)
        void givesEachTestItsOwnCluster(RookeryCluster cluster) throws Exception {
            USED.add(cluster);
            assertThat(new Clients(cluster.bootstrapServers()).produce("orders", "first"))
                    .isZero();
        }

        @AfterAll
        static void allAreClosed() {
            assertThat(USED)
                    .isNotEmpty()
                    .allSatisfy(cluster ->
                            assertThatThrownBy(() -> cluster.stopBroker(1)).hasMessageContaining("closed"));
        }
    }
}
