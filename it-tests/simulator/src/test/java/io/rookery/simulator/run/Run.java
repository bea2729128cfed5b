package io.rookery.simulator.run;

import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** One seed's story: a cluster starts, clients work through faults, the faults end, and the promises are checked. */
final class Run {
    private static final int PATIENCE_MILLIS = 40_000;
    private static final int POLL_MILLIS = 200;
    private static final int MOST_TASKS = 3_000_000;

    private final RunContext stage;
    private final Simulation simulation;
    private final Trace trace;
    private final Map<String, Machine> machines = new HashMap<>();
    private long fingerprint;
    private int tasks;

    private Run(RunContext stage, Trace trace) {
        this.stage = stage;
        this.trace = trace;
        simulation = stage.simulation();
        stage.machines().forEach(machine -> machines.put(machine.host(), machine));
        simulation.afterEachTask(this::afterTask);
        stage.cluster()
                .network
                .onDelivery((node, frame) ->
                        fingerprint = 31 * fingerprint + Objects.hash(simulation.monotonicMillis(), node, frame));
    }

    /** Returns a hash of every message, with its receiver and its time. */
    static long play(long seed, boolean printsLog) {
        RunContext stage = RunContext.of(seed);
        try (var trace = new Trace(stage.simulation(), printsLog)) {
            return new Run(stage, trace).play();
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError(
                    """
                    Seed %d failed at %d ms: %s
                    Replay it with: mvn test -Dquick -pl it-tests/simulator -am -Dtest=SimulatorTest -Drookery.seeds=%d\
                    """.formatted(seed, stage.simulation().monotonicMillis(), failure.getMessage(), seed), failure);
        }
    }

    private long play() {
        var health = new Health(stage);
        var operator = new Operator(stage);
        stage.machines().forEach(Machine::start);
        await(health::complaint);
        operator.createTopics();
        await(() -> stage.lastingPartitions().stream()
                        .allMatch(id -> stage.cluster().leader(id) > 0)
                ? health.complaint()
                : Optional.of("no topic"));

        List<Workload> workloads = workloads();
        workloads.forEach(Workload::start);
        await(() -> workloads.stream()
                .filter(each -> !each.isReady())
                .findFirst()
                .map(each -> each.client + " does not start"));
        List<Reader> readers = new ArrayList<>(stage.choices().oneIn(3) ? startReaders("reader", 1000) : List.of());
        var faults = new Faults(stage, operator);
        if (stage.choices().oneIn(10)) {
            new HandoverDrill(stage).run();
        }
        stage.tiering().beginFaults();
        dealFaults(faults);
        stage.tiering().endFaults();
        workloads.forEach(Workload::windDown);
        await(() ->
                workloads.stream().flatMap(each -> each.complaint().stream()).findFirst());
        readers.forEach(Reader::hurry);
        readers.addAll(startReaders("latecomer", 0));
        await(() -> health.complaint()
                .or(() -> stage.tiering().complaint(stage.remaining()))
                .or(() -> readers.stream()
                        .filter(reader -> !reader.isAtEnd())
                        .findFirst()
                        .map(reader -> reader.client() + " does not reach the end")));

        requireKnownTopics();
        stage.remaining().forEach(Machine::checkAfresh);
        stage.machines().forEach(Machine::afterTask);
        readers.forEach(reader -> workloads.forEach(workload -> workload.verify(reader.partition(), reader.values())));
        workloads.forEach(Workload::verify);
        return fingerprint;
    }

    // Faults would take more from an unlisted topic than is promised, and nothing would check that it heals.
    private void requireKnownTopics() {
        for (String topic : stage.cluster().zooKeeper.children(ZnodePaths.TOPICS)) {
            if (stage.partitions().stream().noneMatch(id -> id.topic().equals(topic))) {
                throw new Violation("The run has the topic %s, which RunContext.partitions lacks", topic);
            }
        }
    }

    // A few at a time leave some partitions idle, and make a run cheap.
    private List<Workload> workloads() {
        List<Workload> all = List.of(
                new Writer(stage, RunContext.ORDERS.get(0)),
                new Writer(stage, RunContext.ORDERS.get(1)),
                new LeaderAckWriter(stage),
                new Committer(stage),
                new Transactor(stage, 1),
                new Transactor(stage, 2));
        List<Workload> chosen = new ArrayList<>(stage.choices()
                .pick(
                        stage.choices().oneIn(20)
                                ? all.size()
                                : stage.hasQueue() || stage.routed().exist() ? 0 : 2,
                        all));
        if (stage.hasQueue()) {
            var jobs = new Writer(stage, RunContext.JOBS);
            chosen.addAll(List.of(jobs, new QueueWorkload(stage, jobs)));
        }
        if (stage.routed().exist()) {
            chosen.add(new RouteWorkload(stage));
        }
        return chosen;
    }

    private List<Reader> startReaders(String name, int longestPauseMillis) {
        List<Reader> readers = RunContext.ORDERS.stream()
                .map(id -> new Reader(stage, name, id, longestPauseMillis))
                .toList();
        readers.forEach(Reader::poll);
        return readers;
    }

    // Counting tasks, and not only time, lets a fault strike in the middle of the answer to the one before.
    private void dealFaults(Faults faults) {
        SeededChoices choices = stage.choices();
        simulation.runFor(choices.between(0, 400));
        for (int left = choices.oneIn(25) ? 40 : 10; left > 0; left--) {
            simulation.runFor(choices.oneIn(2) ? 0 : choices.between(0, 1200));
            simulation.runTasks(choices.upTo(300));
            faults.dealOne();
        }
        simulation.runFor(choices.upTo(2000));
        faults.endAll();
    }

    private void await(Supplier<Optional<String>> complaint) {
        long deadline = simulation.monotonicMillis() + PATIENCE_MILLIS;
        for (Optional<String> left = complaint.get(); left.isPresent(); left = complaint.get()) {
            if (simulation.monotonicMillis() > deadline) {
                // A busy partition is often a moment behind, which must not hide what was waited for.
                String awaited = left.get();
                Optional<String> other = new Health(stage).complaint().filter(fault -> !fault.equals(awaited));
                throw new Violation(
                        "The cluster does not heal: %s%s",
                        awaited, other.map(fault -> "; also, " + fault).orElse(""));
            }
            simulation.runFor(POLL_MILLIS);
        }
    }

    private void afterTask() {
        trace.requireNoBug();
        if (++tasks > MOST_TASKS) {
            throw new Violation("%s is in a busy loop", simulation.runningProcess());
        }
        Machine machine = machines.get(simulation.runningProcess());
        if (machine != null) {
            machine.afterTask();
        }
    }
}
