"""Connect what happens to rows with the services that answer it."""

from typing import Any

from django.conf import settings
from django.db.models.signals import post_save, pre_delete, pre_save
from django.dispatch import receiver

from phrasemine_app import tasks
from phrasemine_app.models import Course, Following, Membership, MiningState, watching
from phrasemine_app.models.courses import roles_given
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.learners import privacy, roster
from phrasemine_app.services.resources import saves
from phrasemine_app.sync import following


@receiver(watching.resources_changed)
def resources_changed(changes: list[watching.Change], **_: Any) -> None:
    saves.resources_changed(changes)


@receiver(watching.resources_deleting)
def resources_deleting(ids: list[int], **_: Any) -> None:
    saves.resources_deleting(ids)


@receiver(pre_save, sender=Course)
def course_saving(instance: Course, **_: Any) -> None:
    stored = Course.objects.filter(pk=instance.pk)
    edited = stored.exclude(title=instance.title, language=instance.language)
    instance.__dict__["_edited"] = instance.pk is not None and edited.exists()


@receiver(post_save, sender=Course)
def course_saved(instance: Course, created: bool, raw: bool, **_: Any) -> None:
    """Give a new course its mining state, and mine again after a change of title or language."""
    if created and not raw:
        MiningState.objects.create(course=instance)
    if instance.__dict__.pop("_edited") and not raw:
        queue.enqueue(instance.pk, queue.Job.MINE)


@receiver(pre_delete, sender=Course)
def course_deleting(instance: Course, **_: Any) -> None:
    saves.course_deleting(instance)


@receiver(pre_delete, sender=Following)
def following_deleting(instance: Following, **_: Any) -> None:
    following.release(instance)


@receiver(roles_given)
def enrolled(memberships: list[Membership], **_: Any) -> None:
    roster.add_enrolled(memberships)


@receiver(pre_delete, sender=settings.AUTH_USER_MODEL)
def account_deleting(instance: Any, **_: Any) -> None:
    privacy.account_deleting(instance)


@receiver(queue.work_queued)
def work_queued(course_id: int, **_: Any) -> None:
    tasks.wake_worker(course_id)
