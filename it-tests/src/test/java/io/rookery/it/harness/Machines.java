package io.rookery.it.harness;

import java.util.List;

/** Where a cluster's processes run. A broker's machine has the broker's number. */
public interface Machines {
    /** The machine of the ZooKeeper servers. */
    int ZOOKEEPER = 0;

    Machines LOOPBACK = new Machines() {
        @Override
        public String host(int machine) {
            return Ports.HOST;
        }

        @Override
        public String[] command(int machine, List<String> command) {
            return command.toArray(String[]::new);
        }
    };

    String host(int machine);

    /** What to run here so that the command runs there, as the same process. */
    String[] command(int machine, List<String> command);
}
