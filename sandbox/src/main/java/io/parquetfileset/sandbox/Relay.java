package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stands between a client and a loopback server, to count HTTP requests, slow, stall or refuse them, or cut connections. */
public final class Relay implements AutoCloseable {
    private static final Pattern REQUEST = Pattern.compile("(GET|PUT|POST|HEAD|DELETE) (/\\S*) HTTP/1\\.1\r\n");
    private static final byte[] SLOW_DOWN =
            "HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".getBytes(UTF_8);

    private final ServerSocket listener = new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
    private final Queue<String> requests = new ConcurrentLinkedQueue<>();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile Duration delay = Duration.ZERO;
    private volatile Predicate<String> refused = request -> false;

    private volatile Predicate<String> stalled = request -> false;

    public Relay(int target) throws IOException {
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
                for (Socket socket : List.of(client, server)) {
                    socket.setTcpNoDelay(true);
                    sockets.add(socket);
                }
                inBackground(() -> {
                    try (client;
                            server) {
                        return server.getInputStream().transferTo(client.getOutputStream());
                    }
                });
                inBackground(() -> {
                    try (client;
                            server) {
                        return forward(client, server);
                    }
                });
            }
            return 0L;
        });
    }

    /** Each task ends when its socket closes, and that is no fault. */
    private static void inBackground(Callable<Long> task) {
        Thread.ofPlatform().daemon().start(new FutureTask<>(task));
    }

    private long forward(Socket client, Socket server) throws IOException, InterruptedException {
        byte[] buffer = new byte[65_536];
        for (int length = client.getInputStream().read(buffer);
                length >= 0;
                length = client.getInputStream().read(buffer)) {
            Matcher start = REQUEST.matcher(new String(buffer, 0, Math.min(length, 2048), ISO_8859_1));
            if (start.lookingAt()) {
                String request = start.group(1) + " " + start.group(2);
                requests.add(request);
                Thread.sleep(delay);
                if (stalled.test(request)) {
                    return client.getInputStream().transferTo(OutputStream.nullOutputStream());
                }
                if (refused.test(request)) {
                    client.getOutputStream().write(SLOW_DOWN);
                    return client.getInputStream().transferTo(OutputStream.nullOutputStream());
                }
            }
            server.getOutputStream().write(buffer, 0, length);
        }
        return 0;
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void delay(Duration each) {
        delay = each;
    }

    /** Answers 503 to the requests that match, given as method and path. */
    public void refuse(Predicate<String> which) {
        refused = which;
    }

    /** Never answers the requests that match. */
    public void stall(Predicate<String> which) {
        stalled = which;
    }

    /** The requests since the last call. */
    public List<String> requests() {
        List<String> seen = List.copyOf(requests);
        requests.clear();
        return seen;
    }

    public void cutConnections() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        sockets.clear();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cutConnections();
    }
}
