package io.rookery.tiering.partition;

/** The kinds of work that fail, and recover, apart from each other. */
public enum TieringWork {
    UPLOAD("upload its segments"),
    CLEANUP("delete its old remote segments"),
    OFFLOAD("drop its old local segments"),
    READ("read its remote segments");

    private final String aim;

    TieringWork(String aim) {
        this.aim = aim;
    }

    String aim() {
        return aim;
    }
}
