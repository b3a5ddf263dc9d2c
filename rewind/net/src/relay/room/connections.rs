//! Connections coming, speaking and going.

use std::time::Duration;

use super::{Context, Room};
use crate::{
    Digest, PlayerId, Reason,
    relay::{
        Entrant, Report,
        peer::{Peer, Phase},
        seals,
    },
    transport::ConnectionId,
    wire::{Datagram, Down, Hello, Up, Welcome},
};

/// An input sent for a tick further ahead than this is taken at this distance.
const INPUT_HORIZON: Duration = Duration::from_secs(3);

impl Room {
    pub(in crate::relay) fn connect(
        &mut self,
        cx: &mut Context,
        player: u32,
        connection: ConnectionId,
    ) {
        let seat = self.seats.get_mut(&player).filter(|seat| !seat.leaving);
        let Some(seat) = seat.filter(|_| self.closing.is_none()) else {
            return cx.out.hang_up(connection, &Reason::NoSeat);
        };
        let peer = Peer::new(connection, self.connections_ever, self.opened_at, cx.now, cx.config);
        self.connections_ever += 1;
        if let Some(old) = seat.peer.replace(peer) {
            cx.out.hang_up(old.connection, &Reason::Replaced);
            self.votes.withdraw(player);
            self.note_absence(cx, player, &old, Reason::Replaced);
        }
    }

    pub(in crate::relay) fn disconnect(
        &mut self,
        cx: &mut Context,
        player: u32,
        connection: ConnectionId,
    ) {
        if self.peer(player).is_some_and(|peer| peer.connection == connection) {
            self.end_connection(cx, player, Reason::Silent);
        }
    }

    pub(in crate::relay) fn receive(
        &mut self,
        cx: &mut Context,
        player: u32,
        connection: ConnectionId,
        datagram: &[u8],
    ) {
        if self.peer(player).is_some_and(|peer| peer.connection == connection)
            && let Err(reason) = self.read(cx, player, datagram)
        {
            self.end_connection(cx, player, reason);
        }
    }

    pub(super) fn peer(&mut self, player: u32) -> Option<&mut Peer> {
        self.seats.get_mut(&player)?.peer.as_mut()
    }

    fn read(&mut self, cx: &mut Context, player: u32, datagram: &[u8]) -> Result<(), Reason> {
        let Some(peer) = self.peer(player) else { return Ok(()) };
        peer.heard_at = cx.now;
        if !peer.datagrams.spend(cx.now, 1) {
            let limit = cx.config.datagrams_per_second;
            return Err(Reason::Limit(format!("over {limit} datagrams a second")));
        }
        match (Datagram::parse(datagram)?, peer.phase()) {
            (Datagram::Hello(hello), Phase::Greeting) => return self.greet(cx, player, hello),
            (Datagram::Hello(_), _) => return Ok(()),
            (Datagram::Data(_), Phase::Greeting) | (Datagram::Close(_), _) => {
                return Err(Reason::malformed("a datagram out of turn"));
            }
            (Datagram::Data(body), _) => peer.link.receive(cx.now, body)?,
        };
        peer.take_pieces()?;
        while let Some(peer) = self.peer(player)
            && let Some(record) = peer.link.next_record()?
        {
            let record = Up::decode(record)?;
            let is_welcomed = !matches!(peer.phase(), Phase::Offering(_));
            match record {
                Up::Tail { bytes, is_last } => self.take_tail(cx, player, &bytes, is_last)?,
                _ if !is_welcomed => return Err(Reason::malformed("a record out of turn")),
                Up::Input { tick, bytes } => {
                    let horizon = self.tick() + self.ticks_in(INPUT_HORIZON);
                    let seat = self.seats.get_mut(&player).ok_or(Reason::NoSeat)?;
                    seat.accept(tick, horizon, bytes)?;
                }
                Up::Checksum { tick, checksum } => self.take_vote(cx, player, tick, checksum)?,
                Up::Loaded { matches } => self.take_receipt(cx, player, matches)?,
                Up::Leave => return Err(Reason::Left),
            }
        }
        Ok(())
    }

    fn greet(&mut self, cx: &mut Context, player: u32, hello: Hello) -> Result<(), Reason> {
        if hello.rules != self.terms.rules.0 {
            return Err(Reason::Rules { room: self.terms.rules, client: Digest(hello.rules) });
        }
        if self.takeover.is_none() {
            self.welcome(cx, player, hello);
        } else if let Some(peer) = self.peer(player) {
            peer.offer = Some(Vec::new());
            peer.tell(&Down::Offer);
            peer.enter(cx.now, Phase::Offering(hello));
        }
        Ok(())
    }

    pub(super) fn welcome(&mut self, cx: &mut Context, player: u32, hello: Hello) {
        let seat = &self.seats[&player];
        let forked_at = self.resumed_at.filter(|_| !seals::leads_to(hello, &self.frames));
        let welcome = Down::Welcome(Welcome {
            player,
            spectator: seat.entrant.spectator,
            tick_rate: self.terms.tick_rate,
            checksum_every: self.terms.checksum_every,
            inputs: seat.received(),
            epoch: self.terms.epoch,
            tick: self.tick(),
            forked_at,
        });
        let started = self.start_notice();
        self.tell_presence(player, true);
        let Some(peer) = self.peer(player) else { return };
        peer.tell(&welcome);
        started.inspect(|started| peer.tell(started));
        let own = hello.next_frame.filter(|_| forked_at.is_none());
        peer.enter(cx.now, Phase::Waiting { from: 0, own });
        cx.out.reports.push(Report::Connected(self.id, PlayerId(player)));
    }

    fn tell_presence(&mut self, player: u32, connected: bool) {
        if player != Entrant::REFEREE.0 {
            self.tell_all(&Down::Presence { player, connected });
        }
    }

    pub(super) fn end_bad_connections(&mut self, cx: &mut Context) {
        let overdue = self.tick().saturating_sub(self.ticks_in(cx.config.max_lag));
        let (mut failing, mut abandoned) = (Vec::new(), Vec::new());
        for (&player, seat) in self.seats.iter().filter(|(_, seat)| !seat.leaving) {
            let disconnect_reason =
                |peer: &Peer| peer.disconnect_reason(cx.now, cx.config, &self.frames, overdue);
            failing.extend(
                seat.peer.as_ref().and_then(disconnect_reason).map(|reason| (player, reason)),
            );
            if seat.peer.is_none()
                && !seat.entrant.is_referee()
                && cx.now >= seat.vacant_since.saturating_add(cx.config.seat_hold)
            {
                abandoned.push(player);
            }
        }
        failing.into_iter().for_each(|(player, reason)| self.end_connection(cx, player, reason));
        abandoned.into_iter().for_each(|player| self.vacate(cx, player, Reason::Silent));
    }

    /// Ends a connection. The seat is held, unless the player left or broke the rules.
    pub(super) fn end_connection(&mut self, cx: &mut Context, player: u32, reason: Reason) {
        let Some(seat) = self.seats.get_mut(&player) else { return };
        match reason {
            Reason::Malformed(_) | Reason::Limit(_) => {
                cx.out.stats.expulsions += 1;
                seat.discard_inputs();
                self.vacate(cx, player, reason);
            }
            Reason::Left | Reason::Diverged => self.vacate(cx, player, reason),
            _ => {
                if let Some(peer) = seat.peer.take() {
                    cx.out.hang_up(peer.connection, &reason);
                    self.votes.withdraw(player);
                    self.note_absence(cx, player, &peer, reason);
                }
            }
        }
    }

    fn note_absence(&mut self, cx: &mut Context, player: u32, peer: &Peer, reason: Reason) {
        if matches!(peer.phase(), Phase::Greeting | Phase::Offering(_)) {
            tracing::info!(room = %self.id, player, %reason, "a connection was refused");
            return;
        }
        tracing::info!(room = %self.id, player, %reason, "a player dropped");
        self.seats.entry(player).and_modify(|seat| seat.vacant_since = cx.now);
        self.tell_presence(player, false);
        cx.out.reports.push(Report::Dropped(self.id, PlayerId(player), reason));
    }

    pub(super) fn vacate(&mut self, cx: &mut Context, player: u32, reason: Reason) {
        let Some(seat) = self.seats.get_mut(&player) else { return };
        seat.leaving = true;
        if let Some(peer) = seat.peer.take() {
            cx.out.hang_up(peer.connection, &reason);
        }
        tracing::info!(room = %self.id, player, %reason, "a player is out");
        cx.out.reports.push(Report::Left(self.id, PlayerId(player), reason));
    }
}
