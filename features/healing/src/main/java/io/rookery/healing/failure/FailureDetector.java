package io.rookery.healing.failure;

import io.rookery.protocol.Address;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.registry.Registry;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.EvictionLease;
import io.rookery.registry.cluster.EvictionLeaseStore;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Keeps watch over a broker's neighbours: the next few in the ring of those that hold a lease. So a broker's cost does
 * not grow with the cluster, and it has a watcher left when one dies with it.
 */
public final class FailureDetector {
    private static final int NEIGHBOURS = 2;

    private final FailoverConfig config;
    private final EvictionLeaseStore leases;
    private final Environment environment;
    private final Function<Address, RequestChannel> connector;
    private final Executor lane;
    private final Evictor evictor;
    private final FailoverWaits waits;
    private final StandingWatch watch;
    private final Map<EvictionLease, BrokerProbe> neighbours = new LinkedHashMap<>();
    private Timer rounds = Timer.NONE;
    private boolean isolated;
    private volatile Consumer<Boolean> isolationListener = any -> {};
    private volatile boolean closed;

    FailureDetector(
            FailoverConfig config,
            Registry registry,
            Environment environment,
            Function<Address, RequestChannel> connector,
            FailoverWaits waits,
            LongSupplier partitions,
            Runnable onEviction) {
        this.config = config;
        this.leases = new EvictionLeaseStore(registry);
        this.environment = environment;
        this.connector = connector;
        this.waits = waits;
        this.lane = environment.scheduler().lane("failover");
        this.evictor = new Evictor(config, registry, environment, lane, partitions, onEviction);
        this.watch = new StandingWatch(registry, this::look);
    }

    void onIsolation(Consumer<Boolean> listener) {
        isolationListener = listener;
    }

    public void start() {
        watch.start();
    }

    public void close() {
        closed = true;
        watch.cancel();
        lane.execute(() -> keepOnly(List.of()));
    }

    private CompletionStage<?> look(Runnable onChange) {
        return leases.list(onChange)
                .thenApply(this::neighboursIn)
                .thenCompose(
                        wanted -> Stages.all(wanted.stream().map(leases::holder).toList())
                                .thenAcceptAsync(holders -> follow(wanted, holders), lane));
    }

    /** A broker that is not in the ring accuses nobody. */
    private List<EvictionLease> neighboursIn(List<EvictionLease> ring) {
        int own = ring.stream().map(EvictionLease::brokerId).toList().indexOf(config.brokerId());
        return IntStream.rangeClosed(1, own < 0 ? 0 : Math.min(NEIGHBOURS, ring.size() - 1))
                .mapToObj(step -> ring.get((own + step) % ring.size()))
                .toList();
    }

    private void follow(List<EvictionLease> wanted, List<Optional<BrokerInfo>> holders) {
        if (closed) {
            return;
        }
        for (int index = 0; index < wanted.size(); index++) {
            EvictionLease lease = wanted.get(index);
            holders.get(index)
                    .flatMap(holder -> holder.endpoint(config.listener()))
                    .filter(endpoint -> !neighbours.containsKey(lease))
                    .ifPresent(endpoint -> neighbours.put(
                            lease,
                            new BrokerProbe(lease, connector.apply(endpoint.address()), evictor, waits, lane).start()));
        }
        keepOnly(wanted);
    }

    private void keepOnly(List<EvictionLease> wanted) {
        neighbours.forEach((lease, neighbour) -> {
            if (!wanted.contains(lease)) {
                neighbour.close();
            }
        });
        neighbours.keySet().retainAll(wanted);
        rounds.cancel();
        noteIsolation();
        rounds = neighbours.isEmpty()
                ? Timer.NONE
                : environment.scheduler().every(config.roundMillis(), lane, this::nextRound);
    }

    private void nextRound() {
        neighbours.values().forEach(BrokerProbe::nextRound);
        noteIsolation();
    }

    private void noteIsolation() {
        boolean before = isolated;
        isolated =
                neighbours.size() == NEIGHBOURS && neighbours.values().stream().allMatch(BrokerProbe::isSilent);
        if (isolated != before) {
            isolationListener.accept(isolated);
        }
    }
}
