from django.urls import path

from annotator.api.routes import route
from annotator.comments.api import discussion
from annotator.comments.views import threads

project_pages = [
    path("comments/", threads.comments, name="comments"),
    path("comments/threads/", threads.threads),
    path("comments/new/", threads.say),
]

project_api = [
    route("guidelines/", get=discussion.get_guideline, put=discussion.write_guideline),
    route("guidelines/versions/", get=discussion.list_guideline_versions),
    route("guidelines/frames/", get=discussion.list_frame_guidelines),
    route("threads/", get=discussion.list_threads),
    route("annotations/<int:annotation_id>/threads/", post=discussion.start_thread),
    route("threads/<int:thread_id>/", get=discussion.get_thread, post=discussion.answer_thread),
]
