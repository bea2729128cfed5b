package io.rookery.config.group;

import io.rookery.api.config.GroupRule;
import io.rookery.api.config.GroupSettingsInForce;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.configs.GroupConfigStore;
import io.rookery.runtime.Quoting;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ResolvedGroupSettings;
import io.rookery.settings.SettingsInForce;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every group's stored settings, resolved against the broker's. */
final class GroupSettingsCache implements GroupSettingsInForce {
    private static final Logger LOG = LoggerFactory.getLogger(GroupSettingsCache.class);

    /**
     * It never changes.
     *
     * @param nodes by the keys of the {@link GroupConfigStore}
     * @param unreadable by the same keys, for groups whose settings this broker has never been able to read
     */
    private record State(
            BrokerSettings broker,
            Map<String, GroupConfigStore.Content> nodes,
            ResolvedGroupSettings defaults,
            Map<String, ResolvedGroupSettings> byGroup,
            Map<String, ResolvedGroupSettings> unreadable) {}

    private final Registry registry;
    private final SettingsInForce broker;
    private final Executor workers;
    private final ZnodeCache<String, GroupConfigStore.Content> nodes;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final List<GroupRule> rules = new CopyOnWriteArrayList<>();
    private volatile State state;
    // Both are guarded by the map. A call cannot share a reading that has begun, which may have missed its change.
    private final Map<String, CompletableFuture<ResolvedGroupSettings>> nextReading = new LinkedHashMap<>();
    private boolean reading;

    GroupSettingsCache(Registry registry, SettingsInForce broker, Executor workers) {
        this.registry = registry;
        this.broker = broker;
        this.workers = workers;
        BrokerSettings settings = broker.current();
        state = new State(settings, Map.of(), ResolvedGroupSettings.resolve(settings, Map.of()), Map.of(), Map.of());
        nodes = new ZnodeCache<>(
                "settings of groups", new GroupConfigStore(registry), workers, found -> publish(earlier -> found));
    }

    CompletionStage<Void> start() {
        broker.onChange(changed -> workers.execute(() -> publish(earlier -> earlier)));
        return nodes.start();
    }

    List<GroupRule> rules() {
        return rules;
    }

    /** The groups that have settings, also those whose notice is still on its way. */
    CompletionStage<List<String>> latestGroupIds() {
        return new GroupConfigStore(registry)
                .keys()
                .thenComposeAsync(
                        keys -> nodes.refresh(keys.stream()
                                        .filter(key -> !state.nodes().containsKey(key))
                                        .toList())
                                .thenApply(read -> groupIdsOf(keys)),
                        workers);
    }

    @Override
    public ResolvedGroupSettings of(String groupId) {
        State now = state;
        ResolvedGroupSettings known = now.byGroup().get(groupId);
        if (known != null) {
            return known;
        }
        return now.unreadable().isEmpty()
                ? now.defaults()
                : now.unreadable().getOrDefault(GroupConfigStore.keyOf(groupId), now.defaults());
    }

    @Override
    public CompletionStage<ResolvedGroupSettings> latest(String groupId) {
        CompletableFuture<ResolvedGroupSettings> answer;
        boolean begins;
        synchronized (nextReading) {
            answer = nextReading.computeIfAbsent(groupId, id -> new CompletableFuture<>());
            begins = !reading;
            reading = true;
        }
        if (begins) {
            readNext();
        }
        return answer.copy();
    }

    @Override
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    @Override
    public void addRule(GroupRule rule) {
        rules.add(rule);
    }

    private List<String> groupIdsOf(List<String> keys) {
        Map<String, GroupConfigStore.Content> known = state.nodes();
        return keys.stream()
                .flatMap(key -> known.get(key) instanceof GroupConfigStore.Stored stored
                        ? Stream.of(stored.groupId())
                        : Stream.empty())
                .toList();
    }

    private void readNext() {
        Map<String, CompletableFuture<ResolvedGroupSettings>> waiting;
        synchronized (nextReading) {
            waiting = new LinkedHashMap<>(nextReading);
            nextReading.clear();
            reading = !waiting.isEmpty();
        }
        if (waiting.isEmpty()) {
            return;
        }
        List<String> keys =
                waiting.keySet().stream().map(GroupConfigStore::keyOf).toList();
        registry.catchUp().thenCompose(current -> nodes.refresh(keys)).whenComplete((read, failure) -> {
            readNext();
            waiting.forEach((groupId, answer) -> settle(groupId, answer, failure));
        });
    }

    private void settle(String groupId, CompletableFuture<ResolvedGroupSettings> answer, @Nullable Throwable failure) {
        if (failure != null) {
            answer.completeExceptionally(failure);
        } else if (state.nodes().get(GroupConfigStore.keyOf(groupId)) instanceof GroupConfigStore.Unreadable node) {
            answer.completeExceptionally(node.fault());
        } else {
            answer.complete(of(groupId));
        }
    }

    private void publish(UnaryOperator<Map<String, GroupConfigStore.Content>> nextNodes) {
        boolean changed;
        synchronized (this) {
            State before = state;
            State after = next(before, broker.current(), nextNodes.apply(before.nodes()));
            state = after;
            changed = !after.defaults().equals(before.defaults())
                    || !after.byGroup().equals(before.byGroup())
                    || !after.unreadable().keySet().equals(before.unreadable().keySet());
        }
        if (changed) {
            listeners.forEach(Runnable::run);
        }
    }

    private static State next(State before, BrokerSettings broker, Map<String, GroupConfigStore.Content> read) {
        boolean sameBroker = broker.equals(before.broker());
        Map<String, ResolvedGroupSettings> byGroup = new HashMap<>();
        storedIn(read, before).forEach((groupId, stored) -> {
            ResolvedGroupSettings known = before.byGroup().get(groupId);
            boolean same = sameBroker && known != null && known.stored().equals(stored);
            byGroup.put(groupId, same ? known : resolve(groupId, broker, stored));
        });
        Map<String, ResolvedGroupSettings> unreadable = new HashMap<>();
        read.forEach((key, content) -> {
            if (content instanceof GroupConfigStore.Unreadable node) {
                unreadable.put(
                        key,
                        ResolvedGroupSettings.unreadable(
                                broker, String.valueOf(node.fault().getMessage())));
            }
        });
        return new State(
                broker,
                read,
                sameBroker ? before.defaults() : ResolvedGroupSettings.resolve(broker, Map.of()),
                byGroup,
                unreadable);
    }

    /** A group whose node cannot be read keeps what it had, which is nearer to what was meant than the defaults. */
    private static Map<String, Map<String, String>> storedIn(Map<String, GroupConfigStore.Content> read, State before) {
        Map<String, Map<String, String>> byGroup = new HashMap<>();
        Set<String> unreadable = new HashSet<>();
        read.forEach((key, content) -> {
            if (content instanceof GroupConfigStore.Stored stored) {
                byGroup.put(stored.groupId(), stored.configs());
            } else if (content instanceof GroupConfigStore.Unreadable node) {
                unreadable.add(key);
                if (!(before.nodes().get(key) instanceof GroupConfigStore.Unreadable)) {
                    LOG.error(
                            "{} Until then its group keeps the settings that this broker knew.",
                            node.fault().getMessage());
                }
            }
        });
        if (!unreadable.isEmpty()) {
            before.byGroup().forEach((groupId, known) -> {
                if (unreadable.contains(GroupConfigStore.keyOf(groupId))) {
                    byGroup.put(groupId, known.stored());
                }
            });
        }
        return byGroup;
    }

    private static ResolvedGroupSettings resolve(String groupId, BrokerSettings broker, Map<String, String> stored) {
        ResolvedGroupSettings settings = ResolvedGroupSettings.resolve(broker, stored);
        settings.problems()
                .forEach(problem -> LOG.warn("In the settings of group {}: {}", Quoting.quote(groupId), problem));
        return settings;
    }
}
