package io.rookery.simulator.run;

/** What can go wrong. Each run draws its own mix, since some bugs need one fault many times and another never. */
enum Fault {
    KILL,
    POWER_FAILURE,
    LOST_DISK,
    DEATH_IN_A_DISK_OPERATION,
    SHUTDOWN,
    GONE_FOR_GOOD,
    PAUSE,
    SLOW_THREADS,
    CUT_LINK,
    CUT_ONE_WAY,
    CUT_FROM_BROKERS,
    LEADER_TROUBLE,
    ISOLATION,
    RESET_CONNECTIONS,
    SLOW_NETWORK,
    CUT_FROM_ZOOKEEPER,
    CUT_ZOOKEEPER_REPLIES,
    LOST_ZOOKEEPER_REPLY,
    EXPIRED_SESSION,
    ABANDONED_SESSION,
    ZOOKEEPER_OUTAGE,
    ZOOKEEPER_WIPED,
    ZOOKEEPER_ROLLED_BACK,
    LOST_ZNODE,

    DISK_ERROR,
    ROTTING_BYTE,
    FULL_DISK,
    ADMINISTRATION
}
