//! Runs work in a forked copy of the host, where it can change, print or break anything.
//!
//! The child has only the thread that forked. If another thread held one of LLVM's locks at that
//! moment, as one may under ThinLTO, the child waits for it for ever. So a child that stops using
//! the processor is replaced. The work is deterministic, so a needless restart changes nothing.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::net::UnixStream;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The child's end of the socket, once every other descriptor is closed.
const RESULT: i32 = 3;
/// A child that does nothing for this long is stuck.
const PATIENCE: Duration = Duration::from_secs(1);
/// The host looks at the child this often. Time that passes without a look, as while the host is
/// suspended, does not count.
const TICK: Duration = Duration::from_millis(100);

/// The child's group holds any ptxas that it started.
extern "C" fn end_group(_: i32) {
    unsafe { libc::kill(0, libc::SIGKILL) };
}

extern "C" fn exit_at_once() {
    unsafe { libc::_exit(1) }
}

/// Cuts the child off from what it shares with the host: its files, and the handlers that
/// would flush or delete them.
unsafe fn detach(socket: i32, host: libc::pid_t) {
    unsafe {
        libc::setpgid(0, 0);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        for signal in 1..libc::SIGRTMIN() {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&raw mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const none, std::ptr::null_mut());
        libc::signal(libc::SIGTERM, end_group as extern "C" fn(i32) as usize);
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
        if libc::getppid() != host {
            libc::_exit(1);
        }
        libc::atexit(exit_at_once);
        libc::dup2(socket, RESULT);
        libc::fcntl(RESULT, libc::F_SETFD, libc::FD_CLOEXEC);
        libc::syscall(libc::SYS_close_range, RESULT + 1, u32::MAX, 0);
        let null = libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        (0..RESULT).for_each(|standard| _ = libc::dup2(null, standard));
    }
}

struct Child {
    id: libc::pid_t,
    socket: UnixStream,
}

impl Child {
    /// It sends one byte after `compute`, and then the result of `finish`.
    fn start<T, R: Serialize>(
        compute: impl Fn() -> T,
        finish: impl Fn(T) -> R,
    ) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let host = std::process::id().cast_signed();
        match unsafe { libc::fork() } {
            0 => {
                unsafe { detach(theirs.as_raw_fd(), host) };
                _ = panic::catch_unwind(AssertUnwindSafe(|| {
                    let mut socket = unsafe { UnixStream::from_raw_fd(RESULT) };
                    let computed = compute();
                    socket.write_all(&[0])?;
                    socket.write_all(&serde_json::to_vec(&finish(computed))?)
                }));
                unsafe { libc::_exit(1) }
            }
            ..0 => Err(io::Error::last_os_error()),
            id => Ok(Self { id, socket }),
        }
    }

    fn processor_time(&self) -> (libc::time_t, libc::c_long) {
        let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
        unsafe {
            libc::clock_getcpuclockid(self.id, &mut clock);
            libc::clock_gettime(clock, &mut time);
        }
        (time.tv_sec, time.tv_nsec)
    }

    /// None if it is stuck. Its time is taken from `left`.
    fn result(&mut self, left: &mut Duration) -> io::Result<Option<Vec<u8>>> {
        let (mut bytes, mut part) = (Vec::new(), vec![0; 1 << 16]);
        let (mut used, mut idle, mut looked) =
            (self.processor_time(), Duration::ZERO, Instant::now());
        self.socket.set_read_timeout(Some(TICK))?;
        loop {
            // A signal in the host, such as a profiler's, interrupts a read before it times out.
            match self.socket.read(&mut part) {
                Ok(0) => break,
                Ok(count) => bytes.extend(&part[..count]),
                Err(error)
                    if ![ErrorKind::WouldBlock, ErrorKind::Interrupted].contains(&error.kind()) =>
                {
                    return Err(error);
                }
                Err(_) => {
                    let passed =
                        std::mem::replace(&mut looked, Instant::now()).elapsed().min(2 * TICK);
                    *left = left.checked_sub(passed).ok_or(ErrorKind::TimedOut)?;
                    let before = std::mem::replace(&mut used, self.processor_time());
                    idle = if bytes.is_empty() && used == before {
                        idle + passed
                    } else {
                        Duration::ZERO
                    };
                    if idle >= PATIENCE {
                        return Ok(None);
                    }
                }
            }
        }
        Ok(Some(bytes.get(1..).unwrap_or_default().to_vec()))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        unsafe {
            // Even one that has ended may have left a ptxas behind.
            libc::kill(-self.id, libc::SIGKILL);
            libc::kill(self.id, libc::SIGKILL);
            while libc::waitpid(self.id, std::ptr::null_mut(), 0) < 0
                && io::Error::last_os_error().kind() == ErrorKind::Interrupted
            {}
        }
    }
}

/// What `finish` makes of the result of `compute`, or None if either crashed. Only `finish`
/// may wait for anything. Fails with `TimedOut` after `limit`.
pub fn in_child<T, R: Serialize + DeserializeOwned>(
    limit: Duration,
    compute: impl Fn() -> T,
    finish: impl Fn(T) -> R,
) -> io::Result<Option<R>> {
    let mut left = limit;
    loop {
        if let Some(result) = Child::start(&compute, &finish)?.result(&mut left)? {
            return Ok(serde_json::from_slice(&result).ok());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::thread::JoinHandleExt;
    use std::sync::{Mutex, mpsc};

    use super::*;

    #[test]
    fn a_lock_that_another_thread_held_at_the_fork_does_not_hang_the_work() {
        let (lock, (taken, is_taken)) = (Mutex::new("done"), mpsc::channel());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let _guard = lock.lock();
                taken.send(()).unwrap();
                std::thread::sleep(PATIENCE);
            });
            is_taken.recv().unwrap();
            let result = in_child(30 * PATIENCE, || *lock.lock().unwrap(), str::to_owned);
            assert_eq!(result.unwrap().unwrap(), "done");
        });
    }

    #[test]
    fn signals_in_the_host_do_not_put_off_the_limit() {
        extern "C" fn ignore(_: i32) {}
        unsafe { libc::signal(libc::SIGUSR1, ignore as extern "C" fn(i32) as usize) };
        let slow = |()| {
            std::thread::sleep(20 * PATIENCE);
            "late".to_owned()
        };
        let host = std::thread::spawn(move || in_child(PATIENCE, || (), slow));
        while !host.is_finished() {
            unsafe { libc::pthread_kill(host.as_pthread_t(), libc::SIGUSR1) };
            std::thread::sleep(PATIENCE / 20);
        }
        assert_eq!(host.join().unwrap().unwrap_err().kind(), ErrorKind::TimedOut);
    }
}
