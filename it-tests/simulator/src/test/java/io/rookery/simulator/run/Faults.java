package io.rookery.simulator.run;

import io.rookery.network.MemoryNetwork;
import io.rookery.registry.MemoryRegistry;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Scheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deals out faults, which overlap, and ends each after a while. */
final class Faults {
    private static final Logger LOG = LoggerFactory.getLogger(Faults.class);
    private static final int LONGEST_MILLIS = 6000;

    private final RunContext stage;
    private final SeededChoices choices;
    private final MemoryNetwork network;
    private final Scheduler scheduler;
    private final Operator operator;
    private final Losses losses;
    private final ZooKeeperAccidents accidents;
    private final GoneBroker goneBroker;
    private final List<Fault> mix = new ArrayList<>();
    private final int usualDelayMillis;

    Faults(RunContext stage, Operator operator) {
        this.stage = stage;
        this.operator = operator;
        choices = stage.choices();
        network = stage.cluster().network;
        scheduler = stage.simulation().newScheduler();
        losses = new Losses(stage);
        goneBroker = new GoneBroker(stage);
        accidents = new ZooKeeperAccidents(stage, losses);
        mix.addAll(choices.pick(choices.between(3, Fault.values().length), List.of(Fault.values())));
        mix.addAll(Collections.nCopies(choices.between(0, mix.size() / 2), Fault.ADMINISTRATION));
        mix.addAll(Collections.nCopies(choices.oneIn(4) ? 3 : 0, Fault.GONE_FOR_GOOD));
        mix.addAll(Collections.nCopies(choices.oneIn(3) ? mix.size() / 2 : 0, Fault.ROTTING_BYTE));
        usualDelayMillis = choices.pick(List.of(0, 0, 3, 20));
        delayAsUsual();
    }

    void dealOne() {
        accidents.backUp();
        Fault fault = choices.pick(mix);
        Machine victim = victim();
        int millis = choices.oneIn(2) ? choices.upTo(LONGEST_MILLIS) : choices.between(0, LONGEST_MILLIS / 2);
        if (victim.isUp()) {
            LOG.info("Fault: {} for broker {}, {} ms", fault, victim.id(), millis);
            deal(fault, victim, millis);
        } else {
            victim.start();
        }
    }

    void endAll() {
        LOG.info("The faults end");
        accidents.mend();
        network.heal();
        delayAsUsual();
        goneBroker.returnIfAwaited();
        for (Machine machine : stage.remaining()) {
            machine.start();
            machine.disk().occupy(0);
            machine.session().heal();
            machine.threads().resume();
            machine.threads().stallFor(() -> 0);
            machine.threads().diskWorkers().unblock();
            machine.mendDisk();
        }
    }

    // Leaders and the controller have the most to lose.
    private Machine victim() {
        int leader = stage.cluster().leader(choices.pick(stage.partitions()));
        return leader > 0 && choices.oneIn(2) ? stage.machine(leader) : choices.pick(stage.machines());
    }

    private void deal(Fault fault, Machine victim, int millis) {
        switch (fault) {
            case KILL -> victim.kill();
            case POWER_FAILURE -> losses.inflict(victim, victim::losePower);
            case LOST_DISK -> losses.inflict(victim, victim::loseDisk);
            case DEATH_IN_A_DISK_OPERATION ->
                victim.dieAtDiskOperation(
                        choices.upTo(200),
                        choices.oneIn(3) ? victim::kill : () -> losses.inflict(victim, victim::losePower));
            case SHUTDOWN -> victim.stop();
            case GONE_FOR_GOOD -> {
                if (new RottingBytes(stage).areMended()) {
                    goneBroker.takeAway(victim);
                }
            }
            case PAUSE -> pause(victim, millis);
            case SLOW_THREADS -> {
                victim.threads().stallFor(() -> choices.oneIn(4) ? choices.upTo(1000) : 0);
                victim.later(millis, () -> victim.threads().stallFor(() -> 0));
            }
            case CUT_LINK -> cut(victim, List.of(choices.pick(stage.machines())), millis, network::cut);
            case CUT_ONE_WAY ->
                cut(
                        victim,
                        choices.pick(choices.between(1, stage.machines().size()), stage.machines()),
                        millis,
                        choices.oneIn(2) ? network::cutOneWay : (own, other) -> network.cutOneWay(other, own));
            case CUT_FROM_BROKERS -> cut(victim, stage.machines(), millis, network::cut);
            case LEADER_TROUBLE ->
                scheduler.after(
                        2L * millis,
                        choices.pick(List.of(LeaderTrouble.values())).inflict(stage, victim));
            case ISOLATION -> {
                cut(victim, stage.machines(), millis, network::cut);
                disconnect(victim, millis, MemoryRegistry::cutOff);
            }
            case RESET_CONNECTIONS -> network.resetConnections(victim.host());
            case SLOW_NETWORK -> {
                network.delayBy(() -> choices.upTo(choices.oneIn(5) ? 4000 : 50));
                scheduler.after(millis, this::delayAsUsual);
            }
            case CUT_FROM_ZOOKEEPER -> disconnect(victim, millis, MemoryRegistry::cutOff);
            case CUT_ZOOKEEPER_REPLIES -> disconnect(victim, millis, MemoryRegistry::cutOffReplies);
            case LOST_ZOOKEEPER_REPLY -> {
                String path = choices.pick(List.of("/", "/brokers/topics", "/brokers/ids", "/controller", "/admin"));
                running().forEach(machine -> machine.session().loseNextReply(path));
            }
            case EXPIRED_SESSION -> victim.session().expireSession();
            case ABANDONED_SESSION -> victim.session().abandonSession();
            case ZOOKEEPER_OUTAGE -> running().forEach(machine -> disconnect(machine, millis, MemoryRegistry::suspend));
            case ZOOKEEPER_WIPED -> accidents.wipe(millis);
            case ZOOKEEPER_ROLLED_BACK -> accidents.rollBack(millis);

            case LOST_ZNODE -> accidents.loseZnode(millis);
            case ROTTING_BYTE -> new RottingBytes(stage).strike(victim, losses);
            case DISK_ERROR -> failDirectory(victim, millis);
            case FULL_DISK -> {
                MemoryDisk disk = victim.disk();
                disk.occupy(MemoryDisk.TOTAL_BYTES - (1 << 20));
                scheduler.after(millis, () -> disk.occupy(0));
            }
            case ADMINISTRATION -> operator.act();
        }
    }

    private void pause(Machine victim, int millis) {
        victim.threads().pause();
        victim.later(millis, victim.threads()::resume);
        disconnect(victim, millis, MemoryRegistry::cutOff);
    }

    private void cut(Machine victim, List<Machine> others, int millis, BiConsumer<String, String> how) {
        for (Machine other : others) {
            how.accept(victim.host(), other.host());
            scheduler.after(millis, () -> network.heal(victim.host(), other.host()));
        }
    }

    private static void disconnect(Machine victim, int millis, Consumer<MemoryRegistry> how) {
        how.accept(victim.session());
        victim.later(millis, victim.session()::heal);
    }

    private void failDirectory(Machine victim, int millis) {
        String directory = choices.pick(stage.directories());
        List<MemoryDisk.Operation> failing =
                choices.pick(choices.between(1, 5), List.of(MemoryDisk.Operation.values()));
        victim.failDiskWhen((operation, path) -> failing.contains(operation) && path.startsWith(directory));
        victim.later(millis, victim::mendDisk);
    }

    private void delayAsUsual() {
        network.delayBy(() -> usualDelayMillis == 0 ? 0 : choices.between(0, usualDelayMillis));
    }

    private Stream<Machine> running() {
        return stage.machines().stream().filter(Machine::isUp);
    }
}
